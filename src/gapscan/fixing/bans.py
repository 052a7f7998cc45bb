"""From a rule's violation to the patterns that a guard looks for."""

import re
import shlex

from msgspec import Struct, field
from msgspec.structs import replace

from gapscan import knowledge
from gapscan.fixing.drafts import NoFixError
from gapscan.knowledge import Table
from gapscan.model import Rule, Violation, Witness, WitnessKind
from gapscan.prose.witnesses import topics
from gapscan.prose.witnesses.certainty import wording_cue
from gapscan.prose.witnesses.cues import matches
from gapscan.prose.witnesses.firmness import firmness, recipe_for
from gapscan.prose.witnesses.wording import Wording
from gapscan.repo import Repo, globs, is_under, join, name_of

_SUBCOMMAND = re.compile(r"[a-z][\w:-]*")
_PLACEHOLDER = re.compile(r"<[^<>/]*>|\[[^\[\]/]*\]|\{[^{},/]*\}|\.\.\.|…")
_FILLED_IN = "example"  # what a witness has in place of a placeholder


class Ban(Struct, frozen=True):
    rule: Rule
    violation: Violation
    effect: str  # "deny" or "ask"
    action: str  # "command", "read", "edit" or "delete"
    commands: list[Table] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    exceptions: list[str] = field(default_factory=list)
    allow_new: bool = False

    @property
    def instead(self) -> str:
        general = knowledge.load("fixing")["instead"]
        if self.effect == "ask":
            return str(general["ask"])
        own = (recipe_for(self.violation) or {}).get("instead")
        return str(own or general["new_file" if self.allow_new else self.action])

    def __str__(self) -> str:
        if self.action == "command":
            return f"`{self.violation.plainest}`"
        verb = {"read": "reading", "edit": "editing", "delete": "deleting"}[self.action]
        return f"{verb} {'committed files in ' if self.allow_new else ''}{', '.join(self.paths)}"


def ban_for(rule: Rule, violation: Violation, repo: Repo) -> Ban:
    firm = firmness(rule, violation)
    if not firm.effect:
        raise NoFixError(firm.why_not)
    kind = violation.plainest.kind
    if kind in (WitnessKind.READ, WitnessKind.EDIT) or violation.named_path:
        return _on_paths(Ban(rule, violation, firm.effect, "delete" if kind is WitnessKind.COMMAND else kind), repo)
    patterns = _topic_patterns(rule, violation) or [_named_pattern(violation)]
    return Ban(rule, violation, firm.effect, "command", patterns)


# Commands


def _topic_patterns(rule: Rule, violation: Violation) -> list[Table]:
    """None of them where the rule names something narrower: `rm -rf /` does not ban every `rm -r`."""
    recipe, named = recipe_for(violation) or {}, violation.named_command
    if named not in ("", violation.topic) and (recipe.get("several") or re.search(r" -\S+ [^-]", named)):
        return []
    is_spared = matches(recipe.get("spared_if", ()), Wording(rule.passage or rule.text))
    return [*recipe.get("commands", ()), *(() if is_spared else recipe.get("also", ()))]


def _choices(word: str, command: str) -> str:
    """The word as a pattern, with its other spellings."""
    for start, groups in knowledge.load("fixing")["spellings"].items():
        for group in groups if command.startswith(start) else ():
            if word in group.split("|"):
                return str(group)
    exact = re.sub(r"[*?\[]", r"[\g<0>]", word)
    return re.sub(rf"\b{_FILLED_IN}\b|(?<=.)\.\.\.$", "*", exact)


def _flags(word: str, command: str) -> list[str]:
    """`-rf` as `-r` and `-f`, for a program that is known to bundle them."""
    bundles = command.startswith(tuple(knowledge.load("fixing")["spellings"]))
    return [f"-{letter}" for letter in word[1:]] if bundles and re.fullmatch(r"-[a-zA-Z]{2,4}", word) else [word]


def _named_pattern(violation: Violation) -> Table:
    command = violation.named_command
    try:
        words = shlex.split(command)
    except ValueError:
        words = []
    settings = [word for word in words if re.match(r"[A-Z_]+=", word)]
    words = [word for word in words if word not in (*settings, _FILLED_IN)]
    if not words or re.search(r"[\s|]", words[0]):
        raise NoFixError(f"`{command}` is not a plain command")
    count = next((at for at, word in enumerate(words) if at and not _SUBCOMMAND.fullmatch(word)), len(words))
    pattern: Table = {"run": " ".join(_choices(word, command) for word in [name_of(words[0]), *words[1:count]])}
    if rest := [*settings, *(flag for word in words[count:] for flag in _flags(word, command))]:
        pattern["with"] = [_choices(word, command) for word in rest]
    if any(words[0] in twin.subject.split()[1:] for twin in violation.innocent):
        pattern["unless_launched"] = True  # "`uv run pytest`, never `pytest`"
    return pattern


# Paths


def _glob_for(named: str, sample: str, folder: str) -> str | None:
    """The glob, from the root, that a path in a rule stands for, given one file that it covers."""
    body = _PLACEHOLDER.sub("*", named.removeprefix("./").removesuffix("/*").strip("/"))
    is_bare = "/" not in body
    anywhere = join(folder, "**", body)
    if is_bare and (body.startswith((".env", "*")) or globs.has_wildcard(body)) and not named.startswith(("/", "./")):
        candidates = [anywhere]
    else:
        above, found, _ = f"/{sample}/".partition(f"/{body}/")
        candidates = [join(folder, body), body, *([join(above[1:], body)] if found else []), anywhere]
    patterns = (pattern + ending for pattern in candidates for ending in ("", "/**"))
    return next((pattern for pattern in patterns if globs.matches(pattern, sample)), None)


def _topic_globs(ban: Ban, repo: Repo) -> list[str]:
    violation, folder = ban.violation, ban.rule.file.scope.folder
    if fixed := (recipe_for(violation) or {}).get("paths"):
        return [join(folder, pattern) for pattern in fixed]
    samples = [
        one.subject
        for one in (violation.plainest, *violation.variants)
        if repo.is_file(one.subject) and is_under(one.subject, folder)
        if not ban.allow_new or re.search(r"\d", one.subject)  # else it is code that runs migrations
    ]
    found = (_glob_for(named, one, folder) for one in samples for named in topics()[violation.topic]["violations"])
    return list(filter(None, found))


def _on_paths(ban: Ban, repo: Repo) -> Ban:
    violation, sample = ban.violation, ban.violation.plainest.subject
    if ban.action == "delete":
        sample = shlex.split(sample)[-1]
    says_existing = len(ban.rule.violations) == 1 and wording_cue("existing_files").search(ban.rule.words)
    ban = replace(
        ban, allow_new=ban.action == "edit" and bool(says_existing or wording_cue("migrations").search(sample))
    )
    if named := violation.named_path:
        if re.fullmatch(r"\.(?!env)\w+", named) and sample.endswith(named) and repo.with_suffix(named):
            named = named if repo.named(named) else f"*{named}"  # "`.snap` files"
        found = list(filter(None, [_glob_for(named, sample, ban.rule.file.scope.folder)]))
    else:
        found = _topic_globs(ban, repo)
    paths = list(dict.fromkeys(choice for pattern in found for choice in globs.expand_braces(pattern)))
    if not paths or (ban.allow_new and not repo.is_file(sample)):
        raise NoFixError("gapscan cannot tell which of the repo's files it means")
    if ban.action == "delete":
        paths += [pattern.removesuffix("/**") for pattern in paths if pattern.endswith("/**")]
    is_about_dotenv = any(name_of(pattern).startswith(".env") and "*" in name_of(pattern) for pattern in paths)
    return replace(ban, paths=paths, exceptions=knowledge.load("fixing")["dotenv_samples"] if is_about_dotenv else [])


def innocents(ban: Ban) -> list[Witness]:
    """What must still pass: the twins, the everyday commands that the rule is not about, and a new file."""
    outright = [
        pattern["run"].split() for pattern in ban.commands if pattern.keys().isdisjoint(("with", "saying", "on_branch"))
    ]

    def is_banned(line: str) -> bool:
        words = line.split()
        return line in (ban.violation.named_command, ban.violation.plainest.subject) or any(
            1 < len(run) <= len(words)
            and all(word in choices.split("|") for choices, word in zip(run, words, strict=False))
            for run in outright
        )

    lines = [line for line in knowledge.load("fixing")["everyday"] if not is_banned(line)]
    twins = [*ban.violation.innocent, *(Witness(WitnessKind.COMMAND, line) for line in lines)]
    if ban.allow_new:
        folder, _, name = ban.violation.plainest.subject.rpartition("/")
        twins.append(Witness(WitnessKind.EDIT, join(folder, f"new_{name}")))
    return twins
