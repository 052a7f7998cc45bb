"""Lines for a terminal: coloured where that is wanted, and never carrying a control code from the repo."""

import textwrap

import click

from gapscan.render.safety import one_line

_COLOURS = {
    **dict.fromkeys(("door", "yes", "passed", "present"), "green"),
    **dict.fromkeys(("warning", "sign"), "yellow"),
    **dict.fromkeys(("costume", "no", "failed", "missing", "dead-guard", "false-claim"), "red"),
    "unknown": "magenta",
}


class Screen:
    def __init__(self, colour: bool, width: int) -> None:
        self.colour, self.width = colour, width
        self._lines: list[str] = []

    def __str__(self) -> str:
        return "\n".join(self._lines).strip("\n") + "\n"

    def styled(self, text: str, meaning: str = "", *, bold: bool = False, dim: bool = False) -> str:
        if not self.colour:
            return text
        return click.style(text, fg=_COLOURS.get(meaning.partition("/")[0]), bold=bold or None, dim=dim or None)

    def add(self, line: str = "") -> None:
        """A line that holds nothing from the repo, or only what has been through `one_line`."""
        self._lines.append(line)

    def heading(self, text: str) -> None:
        self._lines += ["", self.styled(text, bold=True)]

    def paragraph(
        self, text: str, lead: str = "", indent: int = 0, *, most_lines: int | None = None, dim: bool = False
    ) -> None:
        """Wrapped text after a lead, which may be styled already."""
        hanging = " " * indent
        taken = len(click.unstyle(lead))
        if taken > self.width - 30:
            self.add(lead.rstrip())
            lead, taken = hanging, indent
        rows = textwrap.wrap(
            one_line(text),
            self.width,
            initial_indent=" " * taken,
            subsequent_indent=hanging,
            max_lines=most_lines,
            placeholder=" ...",
            break_on_hyphens=False,
        )
        for number, row in enumerate(rows or [""]):
            # Wrapping can bring "::" to the start of a line, where a CI runner would take it for a command.
            self.add((hanging if number else lead) + self.styled(one_line(row), dim=dim))
