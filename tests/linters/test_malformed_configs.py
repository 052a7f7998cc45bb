"""Whatever shape a configuration has, every reader answers."""

import json
import re

from hypothesis import given, settings
from hypothesis import strategies as st

from gapscan import knowledge
from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.linters.rulebook import Setting
from gapscan.mechanisms.linters.tools import Toolbox
from gapscan.mechanisms.linters.uses import Use
from gapscan.repo import Folder, Repo
from gapscan.repo.json_lines import parse_json

READERS = sorted(knowledge.RULES.parent.glob("mechanisms/linters/readers/*.py"))
RULES = [
    "T201",
    "E501",
    "TID251",
    "no-console",
    "noConsole",
    "strict",
    "errcheck",
    "revive/exported",
    "floor",
    "format",
]


def configurations(reader):
    """Built from the words that the reader itself looks for, so that they get past its first key."""
    words = st.sampled_from(sorted({"", "!", "(", "**", "../..", *re.findall(r'"([\w-]+)"', reader.read_text())}))
    values = st.recursive(
        st.none() | st.booleans() | st.integers(-1, 2) | words,
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=6),
    )
    return st.tuples(st.just(reader.stem), st.dictionaries(words, values, max_size=12))


def test_no_configuration_breaks_a_reader(tmp_path):
    @settings(max_examples=60)
    @given(st.one_of(*map(configurations, READERS)))
    def answers(example):
        reader, config = example
        toolbox = Toolbox(Survey(Repo(Folder(tmp_path))))
        toolbox.configs.section = lambda _folder, name: parse_json(json.dumps(config), name.partition("#")[0])
        for tool in toolbox.tools.values():
            if tool.facts.get("reader", "plain").partition(":")[0] == reader:
                use = Use("", tool.facts["commands"][0])
                if rulebook := tool.rulebook(use, "src/app" + [*tool.flags("suffixes"), ""][0]):
                    assert all(isinstance(rulebook.setting(rule), Setting | None) for rule in RULES)
                    assert all(isinstance(ban.name, str) for ban in rulebook.bans())

    (tmp_path / "eslint.config.js").touch()
    answers()
