"""A config's parser as a control: whether it refuses what it does not know, and the rules that this covers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from gapscan.mechanisms.answers import NO_TEST, all_of, timely
from gapscan.mechanisms.configs.by_hand import plain
from gapscan.mechanisms.configs.keys import KeyAudit
from gapscan.mechanisms.configs.outline import Form
from gapscan.mechanisms.configs.shapes import Field, Shape
from gapscan.mechanisms.configs.sources import line_at
from gapscan.model import (
    Answer,
    Basis,
    Control,
    ControlKind,
    Evidence,
    Finding,
    Properties,
    Questions,
    Stage,
    no,
    unknown,
    yes,
)
from gapscan.repo import name_of

_EXPECTS_ERROR = re.compile(
    r"\braises\(|assertRaises|toThrow|\.throws\(|\.rejects\b|\.Error(?:Contains)?\(|err == nil|is_err\(|unwrap_err"
)
_UNKNOWN_KEY = re.compile(r"(?i)unknown|unrecogni|unexpected|extra[_ ]|typo|misspel|bogus")
_BINDING = unknown("whoever may edit the config may be able to edit its parser too")


def control(chain: tuple[Evidence, ...], read: Answer, refuses: Answer, fix: str = "") -> Control:
    is_door = read.is_yes and refuses.is_yes
    properties = Properties(
        automatic=yes("it runs each time the config is loaded") if read.is_yes else no("nothing runs it"),
        timely=timely(Stage.RUN, Stage.MERGE),
        fails_closed=yes("a config that it does not accept stops the program", refuses.at) if is_door else refuses,
        complete=unknown("no other form of the violation was tried"),
        tested=NO_TEST,
        explains=unknown("its message was not read") if is_door else no("it raises no error"),
    )
    questions = Questions(read, refuses, _BINDING)
    evidence = tuple(dict.fromkeys(chain))
    return Control(
        ControlKind.PARSER, Stage.RUN, evidence, questions, properties, Basis.INFERRED, "" if is_door else fix
    )


@dataclass(eq=False)
class Parser:
    audit: KeyAudit

    @property
    def shape(self) -> Shape:
        return self.audit.config.shape or plain([], self.audit.config.loader)

    @property
    def _read(self) -> Answer:
        loader = self.audit.config.loader
        return yes(f"{loader.path} loads {self.audit.config.path}", loader)

    def _stops(self) -> Answer:
        """Whether the parser's error ends the program."""
        check = self.audit.trail.checks.get(())
        if check is None:
            return yes("its error is returned")
        attempt = check.term.around(Form.TRY)
        if attempt and attempt.parts[0].holds(check.term):
            for catch in (part for part in attempt.parts if part.form is Form.CATCH and not part.refusal()):
                caught = catch.parts[0].names()
                if not caught or any(re.match("Exception|Valid|Value|Type", name) for name in caught):
                    return no("its error is caught, and the program goes on", check.outline.at(catch))
        if (
            check.term.text == "safeParse"
            or (self.shape.library == "json-schema"
            and not check.outline.path.endswith(".py"))
        ):
            scope = check.term.around(Form.FUNCTION) or check.outline.root
            if not scope.refusal():
                return no("a failed check raises no error, and the program goes on", check.at())
        return yes("nothing catches its error")

    def _lenient_parts(self) -> list[Shape]:
        shapes = dict.fromkeys(place.shape for place in self.audit.places)
        return [shape for shape in shapes if shape and shape.rejects.is_no and not shape.keeps_others]

    def of_unknown_keys(self) -> Control:
        shape, config = self.shape, self.audit.config
        refuses = all_of(shape.rejects, self._stops())
        if not config.shape and self.audit.places[0].passed:
            refuses = unknown("the config is handed on whole, to where gapscan cannot follow", config.loader)
        chain = (config.loader, replace(refuses.at or shape.at, note=refuses.why))
        made = control(
            chain, self._read, refuses, shape.fix if shape.rejects.is_no else "Let its error stop the program."
        )
        if not refuses.is_yes:
            return made
        complete = yes("no mapping that was followed accepts an unknown key")
        for part in self._lenient_parts()[:1]:
            complete = no(f"further in, {part.rejects.why}", part.at)
        properties = replace(made.properties, complete=complete, explains=shape.explains, tested=self._tested())
        return replace(made, properties=properties)

    def of_value(self, field: Field) -> Control:
        refuses = all_of(yes(f"the parser accepts no other value for `{field.key}`", field.at), self._stops())
        chain = (self.audit.config.loader, replace(field.at, note=f"limits `{field.key}`"))
        return control(chain, self._read, refuses, "Let the parser's error stop the program.")

    def _tested(self) -> Answer:
        sources = self.audit.sources
        module = name_of(self.shape.at.path).rpartition(".")[0]
        tests = [path for path in sources.tests if module in path or len(sources.tests) < 50]
        for path in [*tests[:50], *([self.shape.at.path] if self.shape.library == "serde" else [])]:
            text = sources.text(path)
            for found in _EXPECTS_ERROR.finditer(text) if module in text + path or self.shape.name in text else ():
                if _UNKNOWN_KEY.search(text, max(found.start() - 300, 0), found.end() + 200):
                    at = Evidence(path, line_at(text, found.start()))
                    return yes("a test gives it an unknown key and expects the error", at)
        return NO_TEST

    def findings(self) -> Iterator[Finding]:
        config = self.audit.config
        lenient = [shape for shape in self._lenient_parts() if shape.declared and shape.checks_values]
        has_dropped_a_key = any(finding.check != "unread-key/never-used" for finding in self.audit.findings)
        is_settings = (
            self.shape.declared and self.audit.trail.loader is not None and self.audit.trail.walked.isdisjoint([()])
        )
        if not lenient and self.shape.rejects.is_no and (has_dropped_a_key or is_settings):
            lenient = [self.shape]
        for shape in lenient[:1]:
            message = f"A misspelt key in {config.path} would go unnoticed: {shape.rejects.why}."
            at, related = shape.at, (config.loader,)
            yield Finding("lenient-parser", at.path, at.line, config.path, message, shape.fix, Basis.INFERRED, related)
