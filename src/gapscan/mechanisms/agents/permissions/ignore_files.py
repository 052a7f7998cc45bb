"""Files such as .cursorignore, which keep paths from an agent's own file tools."""

from gapscan.mechanisms.agents.actions import Action
from gapscan.mechanisms.agents.permissions.lists import Permit, PermitList
from gapscan.mechanisms.agents.profiles import Profile, cue
from gapscan.mechanisms.agents.responses import Effect, Fault
from gapscan.mechanisms.agents.sources import Source
from gapscan.model import ControlKind, Evidence
from gapscan.repo import Node, Repo, globs


def read_ignore_file(repo: Repo, profile: Profile, mentions: str) -> PermitList | None:
    """`mentions` is the code of the repo's hooks, one of which may apply a file that the agent itself does not."""
    spec = profile.section("ignore")
    path = spec.get("file")
    if not path or not repo.is_file(path) or ("instead" in spec and path in mentions):
        return None
    source = Source(profile, spec, Node(path, 1))
    if "instead" in spec:
        hides_secrets = bool(cue("secret_path").search(repo.text(path) or ""))
        at = Evidence(path, 1, f"{profile.title} never reads {path}")
        source.faults.append(Fault("unread-file", at, path, f"Use {spec['instead']}.", matters=hides_secrets))
    lines = [line.strip() for line in (repo.text(path, vital=True) or "").splitlines()]
    permits = [
        _permit(Evidence(path, number, f"ignores `{line}`"), line, effect, spec.get(key, []))
        for number, line in enumerate(lines, 1)
        if line and not line.startswith("#")
        for key, effect in (("stops", Effect.REFUSED), ("unconfirmed", Effect.UNKNOWN))
        if key in spec
    ]
    return PermitList(source, permits, kind=ControlKind.IGNORE_FILE)


def _permit(at: Evidence, line: str, effect: Effect, acts: list[str]) -> Permit:
    def covers(action: Action) -> bool:
        return action.act in acts and globs.matches_like_gitignore(line.removeprefix("!"), action.subject)

    if effect is Effect.UNKNOWN:
        at = Evidence(at.path, at.line, f"{at.note}; whether that stops a write is not documented")
    return Permit(Effect.ALLOWED if line.startswith("!") else effect, line, at, covers, rank=at.line)
