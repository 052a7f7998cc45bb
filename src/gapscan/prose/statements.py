"""The sentences of a document, each with its cues, and which of them are rules."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct

from gapscan.prose.language import Lexicon
from gapscan.prose.mood import Reading, reading_of
from gapscan.prose.passages import Passage, Shape, ends_open
from gapscan.prose.sentences import Sentence, sentences_of
from gapscan.prose.surroundings import Surroundings, surroundings_of
from gapscan.prose.weighing import DIRECTING, FIRM, is_rule
from gapscan.repo import ParseError

SENTENCES = 20_000  # in one file

_STUB_WORDS = 5
_ENTRY_CUES = frozenset({"glossed_literal", "glossed_command", "labelled_command", "operating", "short"})
_OBLIGING = FIRM | {
    *("timing", "should", "always", "needs", "contrast", "not_that", "check_succeeds", "enforcement"),
    *("intro_duty", "names_choice", "column_rules", "checkbox"),
}
_BOLD_CLAIM = re.compile(r"\W{0,3}\*\*(?:[^*\s]++ ){2}[^*]++(?<![:：])\*\*(?![:：])")
_SETTINGS = frozenset({"setting", "limit", "names_tool"})
_ABOUT_STYLE = frozenset({"heading_rules", "heading_code", "outer_rules", "intro_rules"})
_NOT_A_CONVENTION = frozenset(
    {"later_sentence", "row", "pointer", "glossed_literal", "describes", "intro_facts", "opens_finite"}
)
_ONLY_LISTED = frozenset({"glossed_literal", "command_entry"})
_MOSTLY, _HARDLY = 0.5, 0.15  # shares of an item's neighbours


class Statement(Struct):
    sentence: Sentence
    passage: Passage
    surroundings: Surroundings
    reading: Reading
    cues: set[str]


def _introducing_cues(passage: Passage, reading: Reading) -> set[str]:
    if passage.introduces == "code":
        return {"introduces_code"}
    is_stub = len(reading.words) <= _STUB_WORDS and reading.classes.isdisjoint(("code", "syntax", "checks"))
    is_stub = is_stub or (reading.cues.isdisjoint(DIRECTING) and "opens_condition" in reading.cues)
    return {"introduces_items", "stub"} if is_stub else {"introduces_items"}


def _is_remedy(reading: Reading) -> bool:
    """Whether an item among bans names the right way: "Use a fake instead", "Prefer a fake"."""
    opening, ending = reading.words[:1], reading.words[-1:]
    is_praised = any(not word.isdisjoint(("title_allowed", "hedge", "contrast")) for word in opening)
    is_one_clause = "break" not in reading.classes
    return is_praised or (is_one_clause and any("contrast" in word for word in ending))


def _is_command_entry(cues: set[str]) -> bool:
    """Whether it only says which command does what: "Lint: `make lint`", or "Run one test:" above a code block."""
    is_caption = "introduces_code" in cues and not cues.isdisjoint(("operating", "opens_purpose", "heading_howto"))
    is_how_to = "ends_in_command" in cues and not cues.isdisjoint(("opens_purpose", "heading_howto"))
    is_glossed = not cues.isdisjoint(("labelled_command", "glossed_command"))
    is_entry = is_glossed or ((is_caption or is_how_to) and "guiding" not in cues)
    is_conditional = "opens_condition" in cues and "opens_purpose" not in cues  # "If X changes, run:"
    return is_entry and not is_conditional and cues.isdisjoint(_OBLIGING)


def _statements(passage: Passage, lexicon: Lexicon) -> Iterator[Statement]:
    surroundings, earlier = surroundings_of(passage.setting, lexicon), set[str]()
    for index, sentence in enumerate(sentences_of(passage.text, passage.line)):
        reading = reading_of(lexicon.words(sentence.text))
        cues = reading.cues | surroundings.cues | ({"later_sentence"} if index else surroundings.lent)
        if "under_ban" in cues and _is_remedy(reading):
            cues.remove("under_ban")
        if not cues.isdisjoint(("intro_duty", "column_rules", "check_succeeds", "names_choice")):
            cues -= _ENTRY_CUES  # a list of commands is a list of rules once its lead-in orders them run
        elif "heading_duty" in cues and ("command" in reading.classes or ("imperative" in cues and passage.commands)):
            cues = cues - _ENTRY_CUES | {"intro_duty"}
        if "intro_duty" in cues and ("row" in cues or "ends_in_command" in cues):
            cues.add("listed_duty")
        if passage.introduces and (ends_open(sentence.text) or ("heading" in cues and passage.commands)):
            cues |= _introducing_cues(passage, reading)
        if _is_command_entry(cues):
            cues.add("command_entry")
        elif "heading_rules" in cues and "paragraph" not in cues and cues.isdisjoint(_NOT_A_CONVENTION):
            cues = cues - ({"short"} if "labelled" in cues else set()) | {"convention"}
        if "command_entry" not in cues and not cues.isdisjoint(_SETTINGS) and not cues.isdisjoint(_ABOUT_STYLE):
            cues = cues - {"short"} | {"style_setting"}
        cues |= earlier | ({"bold"} if _BOLD_CLAIM.match(sentence.text) else set())
        if reading.words:
            earlier = {"after_order"} if not cues.isdisjoint(DIRECTING) else set()
            earlier |= {"after_convention"} if cues & {"convention", "setting"} and "verbless" in cues else set()
            yield Statement(sentence, passage, surroundings, reading, cues)


def _add_neighbours(statements: list[Statement]) -> None:
    """An item among orders is likely one too, and an order among descriptions likely is not."""
    directs: dict[tuple[int, int], bool] = {}
    for statement in statements:
        place = statement.passage.setting.group, statement.passage.line
        is_order = not statement.cues.isdisjoint(DIRECTING) and statement.cues.isdisjoint(_ONLY_LISTED)
        directs[place] = directs.get(place, False) or is_order
    sizes = Counter(group for group, _ in directs)
    orders = Counter(group for (group, _), is_order in directs.items() if is_order)
    for statement in statements:
        group = statement.passage.setting.group
        if sizes[group] > 1:
            share = (orders[group] - directs[group, statement.passage.line]) / (sizes[group] - 1)
            statement.cues.add(
                "among_orders" if share >= _MOSTLY else "among_facts" if share < _HARDLY else "among_both"
            )


def statements_of(passages: Iterable[Passage], lexicon: Lexicon) -> list[Statement]:
    found = list(islice((each for passage in passages for each in _statements(passage, lexicon)), SENTENCES + 1))
    if len(found) > SENTENCES:
        raise ParseError(f"more than {SENTENCES:,} sentences", found[-1].sentence.line)
    _add_neighbours(
        [statement for statement in found if statement.passage.setting.shape not in (Shape.HEADING, Shape.REMARK)]
    )
    return found


def _is_rule_heading(heading: Statement) -> bool:
    is_firm = not heading.cues.isdisjoint(FIRM) or {"always", "imperative"} <= heading.cues
    says_when = "timing" in heading.cues or "title_duty" in heading.reading.classes
    if heading.passage.commands and says_when:
        return True  # "Before you push", above the commands to run
    return (
        is_firm
        and "question" not in heading.cues
        and len(heading.reading.words) > 2
        and "title_ban" not in heading.reading.classes
    )


def _is_rule_remark(remark: Statement) -> bool:
    """In a code block: "do not edit" beside a path, or "must pass" beside a command."""
    is_due = {"must", "succeeds"} <= remark.reading.classes or {"timing", "versioning"} <= remark.reading.classes
    return "hands_off" in remark.reading.classes or (is_due and "command" in remark.reading.words[0])


def _only_heads(earlier: Statement, statement: Statement) -> bool:
    is_its_heading = "heading" in earlier.cues and earlier.passage.text in statement.passage.setting.headings
    return is_its_heading and not earlier.passage.commands


def rule_statements(statements: list[Statement]) -> list[Statement]:
    """A heading such as "Never deploy by hand" is a rule only where its section does not go on to state one."""
    rules: list[Statement] = []
    for statement in statements:
        if statement.passage.setting.shape is Shape.REMARK:
            rules += [statement] if _is_rule_remark(statement) else []
        elif statement.passage.setting.shape is Shape.HEADING:
            rules += [statement] if _is_rule_heading(statement) else []
        elif is_rule(statement.cues):
            if rules and _only_heads(rules[-1], statement):
                rules.pop()
            rules.append(statement)
    return rules
