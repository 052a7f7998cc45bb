"""A config's parser as a control: whether it refuses what it does not know, and the rules that this covers."""

import re
from functools import cached_property

from msgspec.structs import replace

from gapscan.mechanisms.answers import NO_TEST, all_of, timely
from gapscan.mechanisms.configs.by_hand import plain
from gapscan.mechanisms.configs.keys import KeyAudit
from gapscan.mechanisms.configs.library import Site
from gapscan.mechanisms.configs.outline import OUTLINED, Form
from gapscan.mechanisms.configs.shapes import Field
from gapscan.mechanisms.configs.sources import line_at
from gapscan.mechanisms.configs.waivers import Switch, switches_of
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
from gapscan.repo import folder_of, name_of

_EXPECTS_ERROR = re.compile(
    r"\braises\(|assertRaises|toThrow|\.throws\(|\.rejects\b|\.Error(?:Contains)?\(|err == nil|is_err\(|unwrap_err"
)
_UNKNOWN_KEY = re.compile(r"(?i)unknown|unrecogni|unexpected|extra[_ ]|typo|misspel|bogus")
_CATCHES_IT = re.compile("Exception|BaseException|Valid|Value|Type")
_DROPS_THE_ERROR = re.compile(
    r"^[ \t]*+(?:_ = )?\w++\.(?:Decode|Unmarshal\w*+)\(|from_(?:str|slice|reader)\b[^;]{0,120}\.(?:unwrap_or|ok\(\))",
    re.MULTILINE,
)
_NOTICES_STRAYS = re.compile(r"(?i)(?:unknown|unused|unrecogni[sz]ed)[ _-]?(?:config )?keys?|serde_ignored")
_MOST_TESTS = 50
_LET_IT_FAIL = "Let the parser's error stop the program."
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


def _swallowing(site: Site) -> Evidence | None:
    """The handler that would catch a parser's error here and go on."""
    attempt = site.term.around(Form.TRY)
    for catch in attempt.parts if attempt and attempt.parts[0].holds(site.term) else ():
        if catch.form is Form.CATCH and not catch.refusal():
            caught = catch.parts[0].names()
            if not caught or any(map(_CATCHES_IT.match, caught)):
                return site.outline.at(catch)
    return None


class Parser:
    def __init__(self, audit: KeyAudit) -> None:
        self.audit, self.config, self.sources = audit, audit.config, audit.sources
        self.shape = self.config.shape or plain([], self.config.loader)
        self._shapes = [shape for shape in dict.fromkeys(place.shape for place in audit.places) if shape]
        self._lenient = [shape for shape in self._shapes if shape.rejects.is_no and not shape.keeps_others]

    @cached_property
    def switches(self) -> list[Switch]:
        return list(switches_of(self.audit))

    @cached_property
    def capped_fields(self) -> list[Field]:
        return [field for shape in self._shapes if shape.checks_values for field in shape.fields if field.ceiling]

    @cached_property
    def _read(self) -> Answer:
        """Whether this is the code that the config goes through."""
        config = self.config
        if config.trail.loader is None and not self._is_applied():
            return unknown(f"it expects the keys of {config.path}, but the file was not followed to it", config.loader)
        return yes(f"{config.loader.path} loads {config.path}", config.loader)

    def _is_applied(self) -> bool:
        """With no trail: whether code names the file, and the shape is one that a parser is given."""
        if self.config.loader == self.shape.at or not self.shape.checks_values:
            return False
        if not self.shape.at.path.endswith(OUTLINED) or self.shape.library == "pydantic-settings":
            return True
        use = re.compile(rf"\b{re.escape(self.shape.name)}(?:\(\*\*|\.(?:model_validate|parse))")
        return any(use.search(self.sources.bare(at.path)) for at in (self.config.loader, self.shape.at))

    def _stops(self) -> Answer:
        """Whether the parser's error ends the program."""
        trail, loader = self.config.trail, self.config.loader.path
        if not loader.endswith(OUTLINED) and (dropped := _DROPS_THE_ERROR.search(self.sources.bare(loader))):
            at = Evidence(loader, line_at(dropped.string, dropped.start()))
            return no("its error is dropped, and the program goes on", at)
        if handler := next(filter(None, map(_swallowing, trail.exposed)), None):
            return no("its error is caught, and the program goes on", handler)
        for check in trail.exposed[:1]:
            is_apart = trail.loader and trail.loader.term.around(Form.FUNCTION) is not check.term.around(Form.FUNCTION)
            if is_apart and not self.sources.is_reached(check.outline, check.term):
                return no("the check is in a function that nothing calls", check.at())
            is_ajv = self.shape.library == "json-schema" and not check.outline.path.endswith(".py")
            only_reports = (
                is_ajv or check.term.text in ("safeParse", "is_valid", "iter_errors") or self.shape.library == "joi"
            )
            if only_reports and not (check.term.around(Form.FUNCTION) or check.outline.root).refusal():
                return no("a failed check raises no error, and the program goes on", check.at())
        return yes("nothing catches its error")

    def of_unknown_keys(self) -> Control:
        shape, config = self.shape, self.config
        refuses = all_of(shape.rejects, self._stops())
        if not shape.checks_values and shape.rejects.is_no and self.audit.places[0].passed:
            refuses = unknown("the config is handed on whole, to where gapscan cannot follow", config.loader)
        chain = (config.loader, replace(refuses.at or shape.at, note=refuses.why))
        made = control(chain, self._read, refuses, shape.fix if shape.rejects.is_no else _LET_IT_FAIL)
        if not refuses.is_yes:
            return made
        complete = yes("no mapping that was followed accepts an unknown key")
        if self._lenient:
            complete = no(f"further in, {self._lenient[0].rejects.why}", self._lenient[0].at)
        properties = replace(made.properties, complete=complete, explains=shape.explains, tested=self._tested())
        return replace(made, properties=properties)

    def of_value(self, refusal: Evidence, why: str) -> Control:
        chain = (self.config.loader, replace(refusal, note=why))
        return control(chain, self._read, all_of(yes(why, refusal), self._stops()), _LET_IT_FAIL)

    def _tested(self) -> Answer:
        home, tests = self.shape.at.path, self.sources.tests
        module = name_of(home).rpartition(".")[0]
        likely = [path for path in tests if module in path or len(tests) <= _MOST_TESTS][:_MOST_TESTS]
        for path in [*likely, home] if home.endswith(".rs") else likely:
            text = self.sources.text(path)
            for found in _EXPECTS_ERROR.finditer(text) if module in path or module in text else ():
                if _UNKNOWN_KEY.search(text, max(found.start() - 300, 0), found.end() + 200):
                    at = Evidence(path, line_at(text, found.start()))
                    return yes("a test gives it an unknown key and expects the error", at)
        return NO_TEST

    def leniency(self) -> Finding | None:
        """Bare look-ups are reported only once they have let a key slip: every script would be, otherwise."""
        lenient = [shape for shape in self._lenient if shape.checks_values]
        has_slipped = any(finding.check != "unread-key/never-used" for finding in self.audit.findings)
        if not lenient and self.shape.rejects.is_no and not self.audit.places[0].passed:
            lenient = (
                [self.shape] if has_slipped or (self.shape.declared and () not in self.config.trail.walked) else []
            )
        if not lenient or self._may_notice_elsewhere():
            return None
        shape, path = lenient[0], self.config.path
        message = f"A misspelt key in {path} would not stop the program: {shape.rejects.why}."
        at, related = shape.at, (self.config.loader,)
        return Finding("lenient-parser", at.path, at.line, path, message, shape.fix, Basis.INFERRED, related)

    def _may_notice_elsewhere(self) -> bool:
        """With no trail, code nearby that speaks of unknown keys may well be checking for them."""
        nearby = (path for path in self.sources.code if folder_of(path) == folder_of(self.shape.at.path))
        return not self.config.trail.loader and any(_NOTICES_STRAYS.search(self.sources.bare(path)) for path in nearby)
