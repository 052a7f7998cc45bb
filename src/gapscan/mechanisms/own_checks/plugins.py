"""Rules that a project writes for a linter: semgrep and ast-grep rules, ESLint plug-ins and RuboCop cops."""

import re
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct

from gapscan.mechanisms.own_checks.checks import Check, Kind, messages_in
from gapscan.mechanisms.own_checks.selection import stem_of
from gapscan.mechanisms.own_checks.source import Source
from gapscan.mechanisms.own_checks.words import spelled_out
from gapscan.mechanisms.pipelines.arguments import parse
from gapscan.mechanisms.runs import Run
from gapscan.model import Answer, Evidence, no, yes
from gapscan.repo import Node, Repo, folder_of, is_foreign, is_under, join

MAX_FILES = 100  # of each kind

_ESLINT_CONFIGS = (
    *(f"eslint.config.{end}" for end in ("js", "mjs", "cjs", "ts", "mts")),
    *(f".eslintrc{end}" for end in ("", ".js", ".cjs", ".json")),
)
_ESLINT_FOLDER = re.compile(r"(?:eslint|lint)[\w.-]*(?:rules?|plugins?|local)|eslint[^/]*/(?:\w+/)?rules/")
_COP = re.compile(r"class (\w+) < (?:::)?(?:RuboCop::Cop::)?(?:Base|Cop)\b")
_METAVARIABLE = re.compile(r"\$+(?:\.\.\.)?[A-Z_]*\d*|\.\.\.")


class PlugIn(Struct, frozen=True):
    check: Check
    runs: tuple[Run, ...]  # those that load it


def _patterns(node: Node) -> Iterator[str]:
    waiting = [node]
    while waiting:
        current = waiting.pop()
        waiting.extend(current)
        for key, child in current.items():
            if key in ("pattern", "regex", "pattern-regex") and child.text:
                yield _METAVARIABLE.sub(" ", child.text)
            elif "not" not in key and "inside" not in key:
                waiting.append(child)


def _pattern_rule(rule: Node, fails: Answer) -> Check:
    at = rule["id"].evidence(f"rule `{rule['id'].text}`")
    return Check(
        Kind.CONVENTION,
        at,
        sees=yes("its pattern and message restate the rule", at),
        fails=fails,
        title=spelled_out(rule["id"].text.rpartition(".")[2]),
        messages=(" ".join(rule["message"].text.split()),),
        patterns=tuple(_patterns(rule)),
        places=tuple(rule["paths"]["include"].texts() or rule["files"].texts()),
        sweeps=True,
        forbids=True,
    )


def _yaml_files(repo: Repo, places: Sequence[str]) -> list[str]:
    paths = (path for place in places for path in ([place] if repo.is_file(place) else repo.under(place)))
    return [path for path in paths if path.endswith((".yml", ".yaml"))][:MAX_FILES]


def _semgrep(repo: Repo, runs: Sequence[Run]) -> Iterator[PlugIn]:
    own = [run for run in runs if run.argv[0] in ("semgrep", "opengrep")]
    loaders: dict[str, list[Run]] = {
        path: [] for path in _yaml_files(repo, (".semgrep", ".semgrep.yml", "semgrep.yml"))
    }
    for run in own:
        configs = parse(run.argv[1:], ("--config", "-c", "-f")).values("--config", "-c", "-f")
        for path in _yaml_files(repo, [join(run.folder, config) for config in configs]):
            loaders.setdefault(path, []).append(run)
    for path, loading in loaders.items():
        for rule in repo.yaml(path)["rules"]:
            level = rule["severity"].text
            reporting = [
                run for run in loading if level in (parse(run.argv, ("--severity",)).values("--severity") or [level])
            ]
            failing = [run for run in reporting if "--error" in run.argv or "ci" in run.argv[:2]]
            if failing or not reporting:
                fails = yes("semgrep fails on a finding", rule.evidence())
            else:
                fails = no("without `--error`, semgrep exits 0 on a finding", reporting[0].at)
            yield PlugIn(_pattern_rule(rule, fails), tuple(failing or reporting))


def _ast_grep(repo: Repo, runs: Sequence[Run]) -> Iterator[PlugIn]:
    scans = [run for run in runs if run.argv[0] in ("ast-grep", "sg") and "scan" in run.argv]
    for config in repo.named("sgconfig.yml", "sgconfig.yaml")[:5]:
        loading = tuple(run for run in scans if is_under(run.folder, folder_of(config)))
        folders = [join(folder_of(config), folder) for folder in repo.yaml(config)["ruleDirs"].texts()]
        for rule in map(repo.yaml, _yaml_files(repo, folders)):
            level = rule["severity"]
            if level.text == "error" or any("--error" in run.argv for run in loading):
                yield PlugIn(_pattern_rule(rule, yes("the rule is an error", level.evidence())), loading)
            elif level.text != "off":
                yield PlugIn(
                    _pattern_rule(rule, no("only a rule of severity `error` fails the scan", level.evidence())), loading
                )


def _coded_rule(repo: Repo, path: str, name: str, fails: Answer) -> Check:
    source = Source(path, repo.text(path) or "")
    row = next((row for row, line in enumerate(source.lines) if ".report(" in line or "add_offense" in line), 0)
    at = Evidence(path, row + 1, f"lint rule `{name}`")
    return Check(
        Kind.CONVENTION,
        at,
        sees=yes("its name and message restate the rule", at),
        fails=fails,
        title=spelled_out(name),
        messages=messages_in(source.code)[:12],
        code="\n".join(line for line in source.lines if re.search(r"[=!]==? *['\"]|\.(?:includes|has|test)\(", line)),
        sweeps=True,
        forbids=True,
    )


def _eslint(repo: Repo, runs: Sequence[Run]) -> Iterator[PlugIn]:
    configs = [path for path in repo.named(*_ESLINT_CONFIGS) if not is_foreign(path)][:20]
    candidates = repo.with_suffix(".js", ".mjs", ".cjs", ".ts") if configs else []
    paths = [path for path in candidates if "lint" in path and _ESLINT_FOLDER.search(path) and ".test." not in path]
    codes = {config: Source(f"{config}.js", repo.text(config) or "").code for config in configs if paths}
    for path in paths[:MAX_FILES]:
        name = stem_of(path)
        setting = re.compile(rf"""[/"']{re.escape(name)}["']: *\[?\s*["']?(error|warn|[12])""")
        for config, code in codes.items():
            if (found := setting.search(code)) and ".report(" in (repo.text(path) or ""):
                at = Evidence(config, code.count("\n", 0, found.start()) + 1, f"turns on `{name}`")
                loading = [run for run in runs if run.argv[0] == "eslint" and is_under(run.folder, folder_of(config))]
                strict = [run for run in loading if parse(run.argv, ("--max-warnings",)).value("--max-warnings") == "0"]
                if found[1] in ("error", "2"):
                    yield PlugIn(_coded_rule(repo, path, name, yes("the rule is an error", at)), tuple(loading))
                else:
                    fails = yes("no warning is allowed", at) if strict else no("the rule is only a warning", at)
                    yield PlugIn(_coded_rule(repo, path, name, fails), tuple(strict or loading))
                break


def _starts_rubocop(run: Run) -> bool:
    is_task = run.argv[0] == "rake" and not {"rubocop", "standard"}.isdisjoint(run.argv)
    return is_task or run.argv[0] in ("rubocop", "standardrb")


def _rubocop(repo: Repo, runs: Sequence[Run]) -> Iterator[PlugIn]:
    paths = [path for path in repo.with_suffix(".rb") if re.search(r"(?:^|[/_])cops?/", path) and "spec" not in path]
    configs = [repo.yaml(path) for path in repo.starting_with(".") if paths and re.fullmatch(r"\.\w*cop\w*\.yml", path)]
    required = [join(place.removesuffix(".rb")) for config in configs for place in config["require"].texts()]
    settings = {key.rpartition("/")[2]: node for config in configs for key, node in config.items()}
    for path in paths[:MAX_FILES]:
        cop = _COP.search(repo.text(path) or "")
        if not cop or not any(is_under(path.removesuffix(".rb"), place) for place in required):
            continue
        if cop[1] not in settings or settings[cop[1]]["Enabled"].text != "false":
            check = _coded_rule(repo, path, cop[1], yes("RuboCop fails on an offence"))
            yield PlugIn(check, tuple(filter(_starts_rubocop, runs)))


_READERS: tuple[Callable[[Repo, Sequence[Run]], Iterator[PlugIn]], ...] = (_semgrep, _ast_grep, _eslint, _rubocop)


def plug_ins(repo: Repo, runs: Sequence[Run]) -> Iterator[PlugIn]:
    return (plug_in for read in _READERS for plug_in in read(repo, runs))
