"""Small repos that several test modules share."""

import json
from pathlib import Path

PROJECT = Path(__file__).parent.parent
EXAMPLE = PROJECT / "docs" / "example"
SETTINGS = ".claude/settings.json"


def denying(*rules):
    return json.dumps({"permissions": {"deny": list(rules)}})


DOOR = {"CLAUDE.md": "- Never run `helm uninstall`.\n", SETTINGS: denying("Bash(helm uninstall:*)")}
COSTUME = {"CLAUDE.md": "- Never edit `vendor/`.\n", SETTINGS: denying("Write(vendor/**)")}
SIGN = {"CLAUDE.md": "- Never run `helm uninstall`.\n"}
TESTS_IN_CI = """
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: {}
"""
