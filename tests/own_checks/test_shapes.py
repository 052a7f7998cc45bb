"""The shapes of check in shapes.txt, each against rules that it does and does not enforce."""

import re
from pathlib import Path

import pytest


def cases():
    for shape in Path(__file__).with_name("shapes.txt").read_text().split("\n=== ")[1:]:
        head, *parts = re.split(r"(?m)^--- (\S+)\n", shape)
        title, step, *rules = head.strip().split("\n")
        files = dict(zip(parts[::2], parts[1::2], strict=True))
        for line in rules:
            expected, _, rule = line.partition(": ")
            yield pytest.param(rule, files, step.removeprefix("$ "), expected, id=f"{title[:24]}: {rule[:48]}")


@pytest.mark.parametrize(("rule", "files", "step", "expected"), list(cases()))
def test_shape(verdict, rule, files, step, expected):
    assert verdict(rule, files, step) == expected
