"""The files that configure an agent, and whether the agent loads them."""

import codecs
import re
from collections.abc import Iterator

from msgspec import Struct, field
from msgspec.structs import replace

from gapscan.knowledge import Table
from gapscan.mechanisms.agents.profiles import Profile, habits
from gapscan.mechanisms.agents.responses import Fault
from gapscan.model import Evidence, Rule
from gapscan.repo import Node, ParseError, Repo, folder_of, globs, is_foreign, is_under, join
from gapscan.repo.documents import LimitError
from gapscan.repo.json_lines import parse_json
from gapscan.repo.toml_lines import parse_toml
from gapscan.repo.yaml_lines import parse_yaml

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]++|\\.)*+"?)|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_OTHER_KEY = re.compile(r"^(?!hooks:|[\w-]*[tT]ools:)[^\s-].*+(?:\n(?:[ \t-].*+|(?=\n)))*+", re.MULTILINE)
_SHAPES = {"mapping": dict, "list": list, "boolean": bool}


class Source(Struct, eq=False):
    profile: Profile
    spec: Table  # its entry under `files` in the profile
    document: Node
    folder: str = ""  # where the agent must be started for it to be read
    within: tuple[str, ...] = ()  # the instruction files and folders that it is in force for; empty for all
    faults: list[Fault] = field(default_factory=list)  # why the agent does not load it
    env: dict[str, str] = field(default_factory=dict)
    is_managed: bool = False

    @property
    def path(self) -> str:
        return self.document.path

    @property
    def is_borrowed(self) -> bool:
        """Whether it is another agent's file, which this one reads too."""
        return "borrowed" in self.spec

    def governs(self, rule: Rule) -> bool:
        is_told = self.profile.name in rule.file.told if rule.file.agents else rule.file.standing
        paths = (rule.path, *rule.file.copies)
        return is_told and (not self.within or any(is_under(path, place) for place in self.within for path in paths))

    def reject(self, at: Evidence, subject: str, fix: str) -> None:
        note = f"{self.profile.title} rejects the whole file because of {at.note}"
        self.faults.append(Fault("rejected-settings", replace(at, note=note), subject, fix))


def dig(node: Node, dotted: str) -> Node:
    for key in dotted.split("."):
        node = node[key]
    return node


def setting(repo: Repo, place: Table) -> Node:
    """The value at a profile's `{file, key}`."""
    return dig(repo.document(place["file"]), place["key"])


def front_matter(repo: Repo, path: str) -> Node:
    """Its hooks and tool lists. The other keys are left blank, since a description is often not valid YAML."""
    text = repo.text(path) or ""
    header, closer, _ = text.removeprefix("---\n").partition("\n---")
    kept = (
        _OTHER_KEY.sub(lambda entry: "\n" * entry[0].count("\n"), header) if text.startswith("---\n") and closer else ""
    )
    try:
        return parse_yaml(kept, path, 2) if kept.strip() else Node(path, 1)
    except LimitError as error:
        repo.skip(path, str(error), vital=True)
        return Node(path, 1)
    except ParseError:
        return Node(path, 1)


def read_sources(repo: Repo, profile: Profile, managed: tuple[Node, ...]) -> list[Source]:
    sources = [
        _load(repo, profile, spec, path, folder)
        for spec in profile.table.get("files", ())
        if "borrowed" not in spec or profile.is_used_in(repo)
        for path, folder in _paths(repo, spec)
    ]
    if spec := profile.section("managed"):
        sources += [Source(profile, spec, document, is_managed=True) for document in managed]
    return [*sources, *_plugins(repo, profile, sources)]


def _paths(repo: Repo, spec: Table) -> Iterator[tuple[str, str]]:
    """Each file, with the folder whose settings it holds."""
    for pattern in globs.expand_braces(spec["glob"]):
        if globs.has_wildcard(pattern):
            yield from ((path, "") for path in repo.glob(pattern))
        elif repo.is_file(pattern):
            yield pattern, ""
        for path in repo.glob(f"*/**/{pattern}") if spec.get("in_subfolders") else ():
            folder = path.removesuffix(f"/{pattern}")
            if not is_sample(path) and not folder.startswith("."):
                yield path, folder


def is_sample(path: str) -> bool:
    return is_foreign(path) or not set(habits()["sample_folders"]).isdisjoint(path.lower().split("/")[:-1])


def _load(repo: Repo, profile: Profile, spec: Table, path: str, folder: str) -> Source:
    source = Source(profile, spec, Node(path, 1), folder, env=dict(spec.get("env", {})))
    if "governs" in spec:
        source.within = (path if spec["governs"] == "file" else folder_of(path),)
    elif folder and any(repo.is_file(join(folder, name)) for name in _instruction_names(profile)):
        source.within = (folder,)
    elif folder:
        at = Evidence(path, 1, f"{profile.title} reads this file only when it is started in {folder}/")
        source.faults.append(
            Fault("unread-file", at, path, f"Move it to {path.removeprefix(folder)[1:]}.", certain=False)
        )
    if "move_to" in spec:
        note = f"{profile.title} never reads {'hooks or ' if spec.get('hooks') else ''}permissions from {path}"
        source.faults.append(Fault("unread-file", Evidence(path, 1, note), path, f"Move them to {spec['move_to']}."))
    if "listed_in" in spec:
        _check_listed(repo, source, spec["listed_in"])
    _parse(repo, source)
    _check_values(source)
    return source


def _instruction_names(profile: Profile) -> list[str]:
    """Files that show that the agent is meant to be started in their folder."""
    spec = profile.section("instructions")
    return [spec[key] for key in ("file", "falls_back_to") if key in spec]


def _check_listed(repo: Repo, source: Source, place: Table) -> None:
    if not any(is_under(source.path, join(entry)) for entry in setting(repo, place).texts()):
        at = Evidence(source.path, 1, f"{source.profile.title} loads this file only if `{place['key']}` names it")
        fix = f'Add "{place["key"]}": ["{folder_of(source.path)}"] to {place["file"]}.'
        source.faults.append(Fault("unread-file", at, source.path, fix))


def _parse(repo: Repo, source: Source) -> None:
    path, syntax = source.path, source.spec["syntax"]
    if syntax == "front-matter":
        source.document = front_matter(repo, path)
        return
    text = repo.text(path, vital=True) or ""
    if syntax in ("text", "script") or not text.strip():
        source.document = Node(path, 1, text)
        return
    try:
        source.document = (
            parse_toml(text, path) if syntax == "toml" else parse_json(text, path, lenient=syntax != "json")
        )
        if syntax == "json-with-comments":
            parse_json(_without_comments(text), path, lenient=False)
        if source.spec.get("rejects_bom") and (repo.read(path) or b"").startswith(codecs.BOM_UTF8):
            source.reject(Evidence(path, 1, "its byte order mark"), path, "Save it as UTF-8 with no byte order mark.")
    except LimitError as error:
        repo.skip(path, str(error), vital=True)
    except ParseError as error:
        at = Evidence(path, error.line, f"a syntax error ({error.problem})")
        source.reject(at, path, f"Correct the syntax on line {error.line}.")
        source.document = repo.document(path, vital=True)  # what it was meant to say, where that can be told


def _without_comments(text: str) -> str:
    return _STRING_OR_COMMENT.sub(lambda piece: piece[1] or "\n" * piece[0].count("\n"), text)


def _check_values(source: Source) -> None:
    for key, accepted in source.spec.get("accepts", {}).items():
        node = dig(source.document, key)
        is_choice = isinstance(accepted, list)
        if node and not (node.value in accepted if is_choice else isinstance(node.value, _SHAPES[accepted])):
            wanted = " or ".join(f'"{choice}"' for choice in accepted) if is_choice else f"a {accepted}"
            source.reject(node.evidence(f"the value of `{key}`"), key, f"Make `{key}` {wanted}.")
    for key, node in source.document.items():
        if key not in source.spec.get("only_keys", (key,)):
            source.reject(node.evidence(f"the key `{key}`"), key, f"Remove `{key}`.")


def _plugins(repo: Repo, profile: Profile, settings: list[Source]) -> Iterator[Source]:
    """A plugin's hooks govern the whole repo if its settings enable it, and else only the plugin's own prompts."""
    spec = profile.section("plugins")
    if not spec:
        return
    enabled = {
        name.partition("@")[0]
        for source in settings
        for name, switch in source.document[spec["enabled_key"]].items()
        if switch.value is True and not source.faults
    }
    for path in repo.glob(f"**/{spec['manifest']}"):
        if is_sample(path):
            continue
        root, manifest = join(path.removesuffix(spec["manifest"])), repo.json(path)
        files = dict.fromkeys(join(root, name) for name in (spec["hooks"], *manifest["hooks"].texts()))
        file_spec = {"syntax": "json", "hooks": True}
        found = [_load(repo, profile, file_spec, file, "") for file in files if repo.is_file(file)]
        if manifest["hooks"].is_mapping:
            found.append(Source(profile, file_spec, manifest))
        for source in found:
            source.env[spec["root_variable"]] = join("{root}", root)
            if manifest["name"].text not in enabled:
                source.within = tuple(join(root, folder) for folder in spec["own_folders"])
            yield source
