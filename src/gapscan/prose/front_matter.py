"""The block between `---` lines at the top of a file. It is often not valid YAML, so it is read by its lines."""

import re

_BLOCK = re.compile(r"\s*+---[ \t]*+\n((?:[\w-]++[ \t]*+:|#|\n).*?\n)??---[ \t]*+(?:\n|\Z)", re.DOTALL)
_VALUE = re.compile(r"""(?:\{[^{}]*+\}|[^,\s"'])++""")
_REMARK = re.compile(r"\s#.*")


def without_front_matter(text: str) -> str:
    """The text with that block left blank, so that lines keep their numbers."""
    block = _BLOCK.match(text)
    return "\n" * block[0].count("\n") + text[block.end() :] if block else text


def front_matter_values(text: str, key: str) -> tuple[str, ...]:
    """A key's values, whether written as a list, in brackets or with commas."""
    block = _BLOCK.match(text)
    entry = block and re.search(rf"^{key}[ \t]*:(.*(?:\n[ \t-].*)*+)", block[1] or "", re.MULTILINE)
    if not entry:
        return ()
    written = _REMARK.sub("", entry[1]).strip()
    if written.startswith("[") and written.endswith("]"):
        written = written[1:-1]
    return tuple(value for value in _VALUE.findall(written) if value not in ("-", "|", ">", "null"))
