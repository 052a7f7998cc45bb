"""A document as a run of passages: paragraphs, list items and table rows, each with what introduces it."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from gapscan.prose.blocks import Block

_CELL_BORDER = re.compile(r"(?<!\\)\|")
_CHECKBOX = re.compile(r"\[[ xX]\] +")
_BOLD_TITLE = re.compile(r"(\*\*|__)[^*\n]{1,40}(?<![.:!：。])\1")
_MAP_ENTRY = re.compile(r"[\s│├└─|`+-]*+((?=\S*[./])[\w.*/@-]++ ++(?:#|//|[—–←(]|-+ |<-).*)")
_COMMENTED_COMMAND = re.compile(r"\s*+(?:\$ )?([a-z.][^\s#`]*+(?: [^\s#`]++)*+)\s++(# .*)")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_COLUMNS, _HEADER_CHARACTERS = 12, 1000
_COMMAND_LINES, _COMMAND_CHARACTERS = 6, 200


class Shape(Enum):
    PARAGRAPH = auto()
    BULLET = auto()
    STEP = auto()
    CHECKBOX = auto()
    ROW = auto()
    HEADING = auto()
    REMARK = auto()  # beside a path, in a directory map


class Setting(Struct, frozen=True):
    """Where a passage stands."""

    headings: tuple[str, ...] = ()  # outermost first
    introduction: str = ""  # the line or the parent item above a list or table
    columns: tuple[str, ...] = ()  # a table's header
    shape: Shape = Shape.PARAGRAPH
    group: int = 0  # the first line of its list, table or section


class Passage(Struct, frozen=True):
    text: str  # one line for each line of the file
    line: int
    setting: Setting
    introduces: str = ""  # the kind of block that comes next
    commands: str = ""  # the few lines of code that it ends by introducing, each on a new line and in backticks


def ends_open(text: str) -> bool:
    return text.rstrip("*_ ").endswith((":", "："))


def _commands(code: Block) -> str:
    lines = [line for row in code.rows if (line := _COMMENT.sub("", row).strip().removeprefix("$ "))]
    is_short = len(lines) <= _COMMAND_LINES and all(
        len(line) < _COMMAND_CHARACTERS and "`" not in line for line in lines
    )
    return "".join(f"\n`{line}`" for line in lines) if is_short else ""


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in _CELL_BORDER.split(row.strip().strip("|"))]


def _list_passages(block: Block, setting: Setting) -> Iterator[Passage]:
    for item in block.children:
        opening = "".join(item.children[0].rows[:1]) if item.children else ""
        shape = Shape.CHECKBOX if _CHECKBOX.match(opening) else Shape.STEP if item.rows[0][1:] else Shape.BULLET
        yield from passages_of(item.children, replace(setting, shape=shape, group=block.line))


def _table_passages(block: Block, setting: Setting) -> Iterator[Passage]:
    setting = replace(
        setting,
        columns=tuple(cells_of(block.rows[0][:_HEADER_CHARACTERS])[:_COLUMNS]),
        shape=Shape.ROW,
        group=block.line,
    )
    return (Passage(row.strip(), line, setting) for line, row in enumerate(block.rows[2:], block.line + 2))


def _remarks(block: Block, setting: Setting) -> Iterator[Passage]:
    for line, row in enumerate(block.rows, block.line):
        if entry := _MAP_ENTRY.match(row):
            yield Passage(entry[1], line, Setting(setting.headings, shape=Shape.REMARK))
        elif entry := _COMMENTED_COMMAND.match(row):
            yield Passage(f"`{entry[1]}` {entry[2]}", line, Setting(setting.headings, shape=Shape.REMARK))


def passages_of(blocks: tuple[Block, ...], setting: Setting) -> Iterator[Passage]:
    outer, outline, above = setting.headings, dict[int, str](), ""
    for index, block in enumerate(blocks, 1):
        following = blocks[index].kind if index < len(blocks) else ""
        text = "\n".join(map(str.strip, block.rows)) if block.kind in ("heading", "paragraph") else ""
        if block.kind == "heading" or (setting.shape is Shape.PARAGRAPH and _BOLD_TITLE.fullmatch(text)):
            level = block.level or 7
            outline = {depth: title for depth, title in outline.items() if depth < level}
            title = Setting((*outer, *outline.values()), shape=Shape.HEADING)
            yield Passage(text, block.line, title, following, _commands(blocks[index]) if following == "code" else "")
            outline[level] = text
            setting, text = Setting((*outer, *outline.values()), group=block.line), ""
        elif block.kind == "paragraph":
            box = _CHECKBOX.match(text)
            commands = _commands(blocks[index]) if following == "code" and ends_open(text) else ""
            yield Passage(text[box.end() :] if box else text, block.line, setting, following, commands)
        elif block.kind == "quote":
            yield from passages_of(block.children, setting)
        elif block.kind == "code":
            yield from _remarks(block, setting)
        else:
            within = _list_passages if block.kind == "list" else _table_passages
            yield from within(block, replace(setting, introduction=above) if above else setting)
        above = text
