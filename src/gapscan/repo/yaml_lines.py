"""YAML with line numbers. Keys stay text (`on` is not `True`), merges are applied, and aliases are bounded."""

import yaml

from gapscan.repo import limits
from gapscan.repo.documents import LimitError, Node, ParseError, Scalar, check_breadth, check_depth

_CORE = "tag:yaml.org,2002:"


def _scalar(node: yaml.ScalarNode) -> Scalar:
    text: str = node.value
    try:
        match node.tag.removeprefix(_CORE):
            case "null":
                return None
            case "bool" if text.lower() in ("true", "false"):
                return text.lower() == "true"
            case "int":
                return int(text)
            case "float" if str(float(text)) == text:  # so that version 3.10 does not become 3.1
                return float(text)
    except ValueError:
        return text
    return text


class _Converter:
    def __init__(self, path: str, first_line: int) -> None:
        self.path, self.first_line, self.nodes, self.characters = path, first_line, 0, 0

    def convert(self, node: yaml.Node, line: int, depth: int) -> Node:
        self.nodes += 1
        check_depth(depth, line)
        if self.nodes > limits.DOCUMENT_NODES:
            raise LimitError(f"more than {limits.DOCUMENT_NODES:,} values once its aliases are written out", line)
        tag = node.tag if node.tag.startswith("!") else ""
        if isinstance(node, yaml.ScalarNode):
            self.characters += len(node.value)
            if self.characters > limits.FILE_BYTES:
                raise LimitError(f"larger than {limits.FILE_BYTES >> 20} MiB once its aliases are written out", line)
            return Node(self.path, line, _scalar(node), self.line_of(node) + (node.style in ("|", ">")), tag)
        if isinstance(node, yaml.SequenceNode):
            entries = [self.convert(entry, self.line_of(entry), depth + 1) for entry in node.value]
            return Node(self.path, line, entries, tag=tag)
        mapping: dict[str, Node] = {}
        for key, value in node.value:
            child = self.convert(value, self.line_of(key), depth + 1)
            if key.tag == _CORE + "merge":
                for name, inherited in (item for merged in child.entries() for item in merged.items()):
                    mapping.setdefault(name, inherited)
            elif isinstance(key, yaml.ScalarNode):
                mapping[key.value] = child
        return Node(self.path, line, mapping, tag=tag)

    def line_of(self, node: yaml.Node) -> int:
        return int(node.start_mark.line) + self.first_line


def parse_yaml(text: str, path: str, first_line: int = 1) -> Node:
    """The last document in the text: a GitLab component, for one, puts its header first."""
    check_breadth(text)
    try:
        documents = [node for node in yaml.compose_all(text, Loader=yaml.CSafeLoader) if node.value]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        raise ParseError(error.problem or "not valid YAML", line + first_line) from None
    except (yaml.YAMLError, RecursionError, UnicodeError) as error:
        raise ParseError(str(error).partition("\n")[0], first_line) from None
    if not documents:
        return Node(path, first_line)
    return _Converter(path, first_line).convert(documents[-1], first_line, 0)
