"""Choosing the files to read, where a repo has more than a scan has time for."""

from collections.abc import Iterable, Iterator

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.own_checks.idioms import has, word_list
from gapscan.mechanisms.own_checks.words import Terms, is_weak, terms
from gapscan.repo import Repo, name_of

MAX_FILE_BYTES = 300_000


def instruction_terms(survey: Survey) -> Terms:
    texts = (survey.repo.text(file.path) or "" for file in survey.files if file.standing)
    return frozenset(term for text in texts for term in terms(text) if not is_weak(term))


def stem_of(path: str) -> str:
    return name_of(path).lstrip(".").partition(".")[0]


def is_validator(path: str) -> bool:
    """Whether its folder and its name say that it is a script which checks the repo."""
    return path.partition("/")[0] in word_list("checks.validator_folders") and has(
        "checks.validator_names", name_of(path)
    )


def relevance(path: str, mentioned: Terms) -> float:
    """How much of the file's name the instructions use."""
    words = terms(stem_of(path))
    return len(words & mentioned) / (len(words) + 0.5)


def texts_within(repo: Repo, paths: Iterable[str], budget: int) -> Iterator[tuple[str, str]]:
    """The files in order, until this many bytes are read. Their text is not kept."""
    for path in paths:
        content = repo.read(path) or b""
        if len(content) <= MAX_FILE_BYTES:
            yield path, content.decode("utf-8", "replace")
        budget -= min(len(content), MAX_FILE_BYTES) + 3000  # opening a file costs about as much as reading this
        if budget <= 0:
            return
