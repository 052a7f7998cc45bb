import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gapscan.repo import ParseError
from gapscan.repo.json_lines import parse_json
from gapscan.repo.toml_lines import parse_toml
from gapscan.repo.yaml_lines import parse_yaml

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=15,
)


@given(VALUES, st.booleans())
def test_json_gives_what_was_written(value, escaped):
    assert parse_json(json.dumps(value, indent=1, ensure_ascii=escaped), "a.json", lenient=False).plain() == value


@given(st.text(alphabet="{}[]\",:/*\\\n 1-e.truan=#&!|>'"), st.sampled_from([parse_json, parse_yaml, parse_toml]))
def test_any_text_parses_or_names_a_line(text, parse):
    try:
        line = parse(text, "file").line
    except ParseError as error:
        line = error.line
    assert 1 <= line <= text.count("\n") + 2


def test_json_lines_count_comments():
    document = parse_json('{\n/* two\nlines */\n"a": [\n1,\n2,],\n}', "a.json")
    assert (document["a"].line, [entry.line for entry in document["a"]]) == (4, [5, 6])


@pytest.mark.parametrize(
    ("text", "cause"), [('{"a": 1,\n}', "line 1: a trailing comma"), ("{\n// no\n}", "line 2: a comment")]
)
def test_strict_json_names_the_cause(text, cause):
    with pytest.raises(ParseError, match=cause):
        parse_json(text, "a.json", lenient=False)


def test_yaml_keeps_keys_and_versions_as_text_and_merges():
    document = parse_yaml("base: &b {x: 1, y: 2}\non:\n  <<: *b\n  y: 3.10\nrun: |\n  make\n", "a.yml")
    assert document["on"].plain() == {"x": 1, "y": "3.10"}
    assert (document["run"].line, document["run"].text_line) == (5, 6)


@pytest.mark.parametrize(
    "text",
    [
        "a: &a [*a]",
        "[" * 5000,
        "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)),
    ],
    ids=["cycle", "deep", "alias bomb"],
)
def test_hostile_yaml_is_refused(text):
    with pytest.raises(ParseError):
        parse_yaml(text, "a.yml")


def test_toml_lines():
    text = 'top = """\n[fake]\n"""\n[[job]]\nname = "a"\n[[job]]\nname = "b"\n[job.env]\nlist = [\n"x",\n"y"]\n'
    second = parse_toml(text, "a.toml")["job"].entries()[1]
    assert (second.line, second["name"].line) == (6, 7)
    assert [entry.line for entry in second["env"]["list"]] == [10, 11]


def test_a_wrong_shape_gives_empty_answers():
    document = parse_yaml(yaml.dump({"jobs": "oops"}), "a.yml")
    assert (document["jobs"]["x"].items(), list(document["jobs"]), document["nope"].texts()) == ([], [], [])
