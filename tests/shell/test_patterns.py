import pytest

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.patterns import Dialect, PatternError, compile_pattern
from gapscan.evaluate.values import HOLE


@pytest.mark.parametrize(
    ("dialect", "source", "text", "expected"),
    [
        (Dialect.BRE, "a|b", "a", False),
        (Dialect.BRE, r"\(a\|b\)\{2\}$", "ab", True),
        (Dialect.ERE, r"[\w]", "a", False),
        (Dialect.ERE, r"\d", "d", True),
        (Dialect.BASH, "a$", "a\n", False),
        (Dialect.GLOB, "*.env", "deep/.env", True),
        (Dialect.GLOB, "[!a]", "a", False),
        (Dialect.PYTHON, "[[:space:]]", " ", False),
        (Dialect.PYTHON, "a$", "a\n", True),
        (Dialect.PYTHON, "ab{e}", "ax", False),
        (Dialect.JAVASCRIPT, "a$", "a\n", False),
        (Dialect.JAVASCRIPT, r"(?<x>a)\k<x>[^]", "aa\n", True),
        (Dialect.JAVASCRIPT, r"\w", "é", False),
        (Dialect.JAVASCRIPT, r"^\p{L}\s[\w-.]+\b", "é\u00a0a-.bé", True),
        (Dialect.JAVASCRIPT, r"[\d-z]", "A", False),
        (Dialect.PCRE, r"\Qa.b\E\h", "a.b ", True),
        (Dialect.ERE, "push", f"git push {HOLE}", True),
        (Dialect.ERE, r"push\b", f"git push{HOLE}", None),
        (Dialect.ERE, "force", f"git push {HOLE}", None),
        (Dialect.GLOB, "*.py", f"{HOLE}.ts", False),
        (Dialect.GLOB, "*.py", f"src/{HOLE}", None),
    ],
)
def test_each_dialect_keeps_its_own_meaning(dialect, source, text, expected):
    assert compile_pattern(source, dialect).test(text) is expected


def test_posix_takes_the_longest_alternative():
    assert compile_pattern("a|ab", Dialect.ERE).search("ab")[0] == "ab"
    assert compile_pattern("a|ab", Dialect.PYTHON).search("ab")[0] == "a"


@pytest.mark.parametrize(
    ("dialect", "source"), [(Dialect.ERE, "(a"), (Dialect.BRE, "[a"), (Dialect.BASH, "*a"), (Dialect.PYTHON, r"\h")]
)
def test_an_invalid_pattern_is_the_programs_own_error(dialect, source):
    with pytest.raises(PatternError):
        compile_pattern(source, dialect)


@pytest.mark.parametrize("source", ["((a{1000}){1000}){1000}", "(([)]{999}){999}){999}", "a{999999999}", "a" * 30_000])
def test_a_pattern_too_large_to_compile_is_not_followed(source):
    with pytest.raises(LostError):
        compile_pattern(source, Dialect.PYTHON)


def test_an_explosive_pattern_is_not_followed():
    with pytest.raises(LostError):
        compile_pattern(r"(a|aa)+\1$", Dialect.PYTHON).search("a" * 200 + "!")
