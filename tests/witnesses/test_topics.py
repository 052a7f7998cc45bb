import pytest

from gapscan import knowledge
from gapscan.model import Stage, Stakes, WitnessKind
from gapscan.prose import read_prose
from gapscan.prose.witnesses.catalogue import topics, topics_of
from gapscan.prose.witnesses.from_demands import demanded
from gapscan.prose.witnesses.places import Places
from gapscan.prose.witnesses.sides import sides_of
from gapscan.repo import Folder, Patched, Repo
from gapscan.repo.stores import Mode

KEYS = {
    *("title", "cues", "unless", "force", "order_cues", "stakes", "harm", "witness", "violations", "innocent"),
    *("branch", "suffixes", "samples", "limit", "names", "in_tests", "path", "committed", "needs"),
    *("heading_counts", "other_words", "replaces", "covered_by", "fix", "examples", "near_misses", "on_named_branch"),
}


@pytest.fixture(scope="module")
def topics_in(tmp_path_factory):
    empty = Folder(tmp_path_factory.mktemp("empty"))

    def found(sentence):
        repo = Repo(Patched(empty, {"AGENTS.md": (f"## Rules\n\n- {sentence}\n".encode(), Mode.FILE)}))
        rules = read_prose(repo)[1]
        demands = (one for rule in rules for one in demanded(rule, sides_of(rule), Places(repo)))
        return {name for rule in rules for name in topics_of(sides_of(rule))} | {one.topic for one in demands}

    return found


def test_topic_ids_are_unique():
    assert sum(map(len, knowledge.load_all("topics").values())) == len(topics())


@pytest.mark.parametrize("name", topics())
def test_topic_is_well_formed_and_matches_its_examples(name, topics_in):
    topic = topics()[name]
    assert set(topic) <= KEYS
    assert topic["witness"] in list(WitnessKind)
    assert topic.get("stakes", "style") in list(Stakes)
    assert topic.get("harm", "merge") in list(Stage)
    assert set(topic.get("replaces", ())) <= set(topics())
    assert topic["examples"]
    assert topic["near_misses"]
    assert [sentence for sentence in topic["examples"] if name not in topics_in(sentence)] == []
    assert [sentence for sentence in topic["near_misses"] if name in topics_in(sentence)] == []
