import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gapscan import knowledge
from gapscan.mechanisms.own_checks.idioms import framework_named, table
from gapscan.mechanisms.own_checks.source import Source
from gapscan.mechanisms.own_checks.suites import SuiteFile
from gapscan.mechanisms.own_checks.validators import Validator
from gapscan.mechanisms.own_checks.words import terms

PIECES = ['"', "'", "`", '"""', "#", "//", "/*", "*/", "/", "\\", "\n", "  ", "(", ")", "{", "}", "if x", ":", "exit 1"]
PIECES += ["def test_a():", "it('a', () => {", "func TestA(", "else", "a = ", "raise", "é", "glob(", "assert "]


@pytest.mark.parametrize("name", table("tests"))
def test_each_framework_finds_the_title_in_its_examples(name):
    for example in table("tests")[name]["examples"]:
        (case,) = SuiteFile("", example, framework_named(name)).cases
        assert "layer" in terms(case.name)


def test_every_idiom_is_a_valid_pattern():
    sections = (section for name, section in knowledge.load("own_checks").items() if name not in ("tests", "searches"))
    patterns = [text for section in sections for text in section.values() if isinstance(text, str)]
    assert all(re.compile(text).search("") is None for text in patterns)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("keepsLayersApart", "layers apart"),
        ("test_seeder_in_prod", "seed production"),
        ("도메인 의존", "domain imports"),
    ],
)
def test_spellings_meet_in_the_same_terms(one, other):
    assert terms(one) == terms(other)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", 'def f():\n    """gone"""\n    return "# kept"  # gone'),
        ("a.ts", '/* gone\n gone */ f("// kept", /["\']/); // gone'),
        ("a.rs", "fn f<'a>(x: &'a str) { g(\"// kept\") } // gone"),
        ("a.sh", 'echo "# kept" ${#list} # gone'),
    ],
)
def test_comments_go_and_strings_stay(path, text):
    code = Source(path, text).code
    assert "kept" in code
    assert "gone" not in code


@given(
    st.lists(st.sampled_from(PIECES), max_size=60).map("".join), st.sampled_from(["python", "javascript", "go", "rust"])
)
def test_any_text_keeps_its_lines_and_gives_checks_within_them(text, language):
    file = SuiteFile("a" + table("tests")[language]["suffixes"][0], text, framework_named(language))
    checks = [*Validator(file.source).checks(), *filter(None, map(file.check, {*file.cases, *file.sweeping_cases()}))]
    assert len(file.source.lines) == text.count("\n") + 1
    assert all(1 <= check.at.line <= len(file.source.lines) for check in checks)
