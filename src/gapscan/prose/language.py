"""Text as a run of words, each known only by the classes that rules/languages/ puts it in."""

import re
import unicodedata
from collections import Counter
from functools import cache, lru_cache

from gapscan import knowledge
from gapscan.knowledge import Table

Word = frozenset[str]

_UNSPACED_RUN = "[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+"  # kana, Chinese characters and hangul
_PIECE = re.compile(
    r"\w++(?:[-'./]\w++)*+/?"  # a word, or a bare path
    r'|``[^`]++(?:`[^`]++)*+``|`[^`]++`|"[^"]{1,120}+"|\]\([^()\s]*+\)'  # code, a quotation, a link's address
    r"|(?<![^\s(])(?:--|[.@/])\w[\w./-]*+"  # a flag or a dotfile
    r"|(?<!\S)(?:--?|->|=>)(?!\S)|[,;:()|?—–→·。、≤≥❌🚫⛔✗✅✓✔]"  # a mark
)
_LATIN_ACCENT = re.compile("[\u0300-\u036f]")
_FOREIGN_LETTER = re.compile(r"[^\W\d\x00-\xbf]")
_PLAIN_WORD = re.compile(r"[^\W\d_]++")
_COMMAND = re.compile(r"`+(?:[A-Z_]+=\S+ )*+(?:[a-z./][\w./-]*+ ++[\w./<-]|\./)")
_PROGRAM = re.compile(r"`+([\w.-]+)")
_SAMPLE = 20_000  # characters that tell a file's language
_OWN_SHARE = 0.06  # of a text's words, that its language's markers make up at the least
_TRACE_SHARE = 0.01  # the same, for a second language
_MARKERS, _WORDS_A_MARKER = 3, 10  # languages share short words, so a longer text must show several markers

_MARKS = {
    mark: Word(classes.split())
    for marks, classes in {
        ", 、": "break comma",
        "; 。 ·": "break",
        ": — – - -- → -> => |": "break label",
        "(": "break aside",
        ")": "break aside_end",
        "?": "question",
        "≤ ≥": "only",
        "❌ 🚫 ⛔ ✗": "dont title_wrong",
        "✅ ✓ ✔": "filler title_allowed",
    }.items()
    for mark in marks.split()
}
_SUBJECTS = Word({"act", "checks", "versioning", "syntax", "artifacts", "secret", "title_rules", "casing"})
# The classes that a word keeps when it is inflected. "Notes" is no form of "not".
_MEANINGS = _SUBJECTS | {
    *(
        "companion",
        "irreversible",
        "vague",
        "conduct",
        "needs",
        "claim",
        "enforces",
        "runs",
        "upkeep",
        "supplies",
        "consent",
        "binding_document",
    ),
    *("title_facts", "title_howto", "title_ban", "title_plain", "noun", "succeeds"),
}
_VERB_OR_NOUN = Word({"verb", "noun"})
_PART_OF_PHRASE = Word({"part of a phrase"})


def folded(text: str) -> str:
    """Without case, accents or typographic quotes."""
    if text.isascii():
        return text.lower()
    bare = unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    return bare.lower().replace("’", "'").replace("“", '"').replace("”", '"')


def _entries(listed: str) -> list[str]:
    return [entry for entry in map(str.strip, folded(listed).split(",")) if entry]


def _literal(piece: str) -> Word | None:
    """The classes of a piece that is not a word of any language."""
    if piece[0] == "`":
        if _COMMAND.match(piece):
            return Word({"code", "command"})
        return Word({"code", "document"} if ".md" in piece else {"code", "path"} if "/" in piece else {"code"})
    if piece[0] in '"]':
        return Word({"quote" if piece[0] == '"' else "link"})
    if piece[0].isdigit():
        return Word({"number"})
    if piece[0] in "-.@/" or "." in piece or "_" in piece.strip("_") or piece[-1] == "/" or piece.count("/") > 1:
        return Word({"name", "document"} if ".md" in piece else {"name"})
    return None


class Lexicon:
    """The words of English and of the other language that a file is written in."""

    def __init__(self, other: str = "", *, mostly_english: bool = False, understood: bool = True) -> None:
        self.understood = understood  # false for a text in some language that has no file here
        self._listed: dict[str, Word] = {}
        self._endings: list[tuple[str, str, str]] = []
        self._unspaced: list[str] = []
        self._add(knowledge.load("languages/en"))
        if other:
            table = knowledge.load(f"languages/{other}")
            for false_friend in () if mostly_english else _entries(table.get("not_english", "")):
                self._listed.pop(false_friend, None)
            self._add(table)
        self._longest_phrase: dict[str, int] = {}
        for first, *rest in (entry.split() for entry in self._listed if " " in entry):
            self._longest_phrase[first] = max(self._longest_phrase.get(first, 0), len(rest) + 1)
        self._inside = re.compile("|".join(map(re.escape, sorted(self._unspaced, key=len, reverse=True))))
        self._word = lru_cache(maxsize=50_000)(self._look_up)

    def _add(self, table: Table) -> None:
        for name, listed in table["words"].items():
            entries, added = _entries(listed), Word({name})
            for entry in entries:
                self._listed[entry] = self._listed[entry] | added if entry in self._listed else added
            self._unspaced += [] if table.get("spaced", True) else entries
        for form, listed in table.get("endings", {}).items():
            self._endings += [(form, *entry.partition(">")[::2]) for entry in _entries(listed)]

    def _look_up(self, piece: str) -> Word:
        """An inflected word keeps the meaning of its stem, and has the grammar of its ending."""
        word = self._listed.get(piece, Word())
        if not word and (literal := _MARKS.get(piece) or _literal(piece)):
            program = _PROGRAM.match(piece)
            return literal | (self._listed.get(program[1] if program else piece, word) & _SUBJECTS)
        for form, ending, stem_ending in self._endings:
            if piece.endswith(ending) and (stem := self._listed.get(piece.removesuffix(ending) + stem_ending)):
                if form != "verb":
                    word |= (stem & _MEANINGS) | ({form} if "verb" in stem or form == "adverb" else set())
                elif "verb" in stem:
                    word |= stem
        if not word and (parts := re.split("[-/]", piece))[1:]:  # "add/update", "null-check"
            last = self._word(parts[-1])
            return last if "/" in piece else (last & _MEANINGS) | (_VERB_OR_NOUN if "verb" in last else Word())
        return word

    def _spaced(self, run: re.Match[str]) -> str:
        """Of a script without spaces, the listed words; the rest of the run says nothing to us."""
        return f" {' '.join(self._inside.findall(run[0])) or run[0]} "

    def _pieces(self, text: str) -> list[str]:
        return _PIECE.findall(re.sub(_UNSPACED_RUN, self._spaced, folded(text)) if self._unspaced else folded(text))

    def words(self, text: str) -> list[Word]:
        """A listed phrase is one word, with the classes of its own and what its parts are about."""
        pieces = self._pieces(text)
        words = list(map(self._word, pieces))
        for start in [index for index, piece in enumerate(pieces) if piece in self._longest_phrase]:
            if words[start] is _PART_OF_PHRASE:
                continue
            for end in range(min(start + self._longest_phrase[pieces[start]], len(pieces)), start + 1, -1):
                if (phrase := " ".join(pieces[start:end])) in self._listed:
                    words[start:end] = [self._phrase(phrase), *[_PART_OF_PHRASE] * (end - start - 1)]
                    break
        return [word for word in words if word is not _PART_OF_PHRASE]

    def _phrase(self, phrase: str) -> Word:
        listed, parts = self._listed[phrase], [self._word(part) for part in phrase.split()]
        head = parts[-1] if "dont" in listed else parts[0]  # "never edit", "add tests"
        return listed | (Word().union(*parts) & _SUBJECTS) | (head & {"condition", "verb", "guiding"})

    def classes(self, text: str) -> Word:
        return Word().union(*self.words(text))


_lexicon = cache(Lexicon)


@cache
def _markers(name: str) -> list[str]:
    return _entries(knowledge.load(f"languages/{name}")["markers"])


def _marker_counts(name: str, sample: str, counts: Counter[str]) -> list[int]:
    """How often each of a language's commonest words occurs, for those that do."""
    is_spaced = knowledge.load(f"languages/{name}").get("spaced", True)
    return [count for marker in _markers(name) if (count := counts[marker] if is_spaced else sample.count(marker))]


def lexicon_for(text: str) -> Lexicon:
    """English, and whichever other language the text shows most of."""
    sample = text[:_SAMPLE]
    has_foreign_letters = not sample.isascii() and _FOREIGN_LETTER.search(unicodedata.normalize("NFC", sample))
    sample = folded(sample)
    counts = Counter(_PLAIN_WORD.findall(sample))
    english = sum(_marker_counts("en", sample, counts))
    is_english = english >= _OWN_SHARE * counts.total()
    if is_english and not has_foreign_letters:
        return _lexicon()
    found = {name: _marker_counts(name, sample, counts) for name in knowledge.names("languages") if name != "en"}
    best = max(found, key=lambda name: (len(found[name]), sum(found[name])))
    is_varied = len(found[best]) > min(_MARKERS, counts.total() // _WORDS_A_MARKER)
    if is_varied and sum(found[best]) > _TRACE_SHARE * counts.total():
        return _lexicon(best, mostly_english=english > sum(found[best]))
    return _lexicon(understood=is_english or not has_foreign_letters)
