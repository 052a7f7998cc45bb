"""A document as a run of passages: paragraphs, list items and table rows, each with what introduces it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto

from gapscan.prose.blocks import Block

_CELL_BORDER = re.compile(r"(?<!\\)\|")
_CHECKBOX = re.compile(r"\[[ xX]\] +")
_BOLD_LINE = re.compile(r"\W{0,4}(\*\*|__)[^*\n]{1,60}\1:?")


class Shape(Enum):
    PARAGRAPH = auto()
    BULLET = auto()
    STEP = auto()
    CHECKBOX = auto()
    ROW = auto()
    HEADING = auto()


@dataclass(frozen=True, slots=True)
class Setting:
    """Where a passage stands."""

    headings: tuple[str, ...] = ()  # outermost first
    introduction: str = ""  # the line or the parent item above a list or table
    columns: tuple[str, ...] = ()  # a table's header
    shape: Shape = Shape.PARAGRAPH
    group: int = 0  # the first line of its list, table or section


@dataclass(frozen=True, slots=True)
class Passage:
    text: str  # one line for each line of the file
    line: int
    setting: Setting
    introduces: str = ""  # the kind of block that comes next


def cells_of(row: str) -> list[str]:
    return [cell.strip() for cell in _CELL_BORDER.split(row.strip().strip("|"))]


def _list_passages(block: Block, setting: Setting) -> Iterator[Passage]:
    for item in block.children:
        opening = "".join(item.children[0].rows[:1]) if item.children else ""
        shape = Shape.CHECKBOX if _CHECKBOX.match(opening) else Shape.STEP if item.rows[0][1:] else Shape.BULLET
        yield from passages_of(item.children, replace(setting, shape=shape, group=block.line))


def _table_passages(block: Block, setting: Setting) -> Iterator[Passage]:
    setting = replace(setting, columns=tuple(cells_of(block.rows[0])), shape=Shape.ROW, group=block.line)
    return (Passage(row.strip(), line, setting) for line, row in enumerate(block.rows[2:], block.line + 2))


def passages_of(blocks: tuple[Block, ...], setting: Setting) -> Iterator[Passage]:
    outer, outline, above = setting.headings, dict[int, str](), ""
    for index, block in enumerate(blocks, 1):
        following = blocks[index].kind if index < len(blocks) else ""
        text = "\n".join(map(str.strip, block.rows)) if block.kind in ("heading", "paragraph") else ""
        is_title = setting.shape is Shape.PARAGRAPH and _BOLD_LINE.fullmatch(text) and "." not in text[-4:]
        if block.kind == "heading" or is_title:
            level = block.level or 7
            outline = {depth: title for depth, title in outline.items() if depth < level}
            yield Passage(text, block.line, Setting((*outer, *outline.values()), shape=Shape.HEADING), following)
            outline[level] = text
            setting, text = Setting((*outer, *outline.values()), group=block.line), ""
        elif block.kind == "paragraph":
            box = _CHECKBOX.match(text)
            yield Passage(text[box.end() :] if box else text, block.line, setting, following)
        elif block.kind == "quote":
            yield from passages_of(block.children, setting)
        elif block.kind != "code":
            within = _list_passages if block.kind == "list" else _table_passages
            yield from within(block, replace(setting, introduction=above) if above else setting)
        above = text
