"""From a repo to its instruction files and their rules."""

from hashlib import sha1

from gapscan.model import Force, InstructionFile, Rule
from gapscan.prose.blocks import parse_blocks
from gapscan.prose.discovery import discover
from gapscan.prose.language import lexicon, words_of
from gapscan.prose.passages import Setting, Shape, passages_of
from gapscan.prose.sentences import sentences_of
from gapscan.repo import Repo


def read_prose(repo: Repo) -> tuple[tuple[InstructionFile, ...], tuple[Rule, ...]]:
    sources, rules = discover(repo), []
    for source in sources:
        for excerpt in source.excerpts:
            for passage in passages_of(parse_blocks(excerpt.text, excerpt.line), Setting()):
                heading = "".join(passage.setting.headings[-1:])
                for text, line, end in sentences_of(passage.text, passage.line):
                    found = lexicon().classes_in(words_of(text) + words_of(heading)[:1])
                    if found & {"ban", "order"} and passage.setting.shape is not Shape.HEADING:
                        name = sha1(f"{source.file.path}{line}{text}".encode()).hexdigest()[:8]
                        force = Force.BAN if "ban" in found else Force.ORDER
                        rules.append(Rule(name, source.file, line, end, text, force, "", heading, passage.text))
    return tuple(source.file for source in sources), tuple(rules)
