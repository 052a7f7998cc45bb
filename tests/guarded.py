"""A repo in which every rule has a door of another kind, so that a file that is misread changes a verdict."""

import json

from samples import SETTINGS

WORKFLOW = ".github/workflows/ci.yml"


def hooks(*commands):
    entries = [{"type": "command", "command": command} for command in commands]
    return {"PreToolUse": [{"matcher": "Bash", "hooks": entries}]}


GUARDED = {
    "CLAUDE.md": """\
# Café orders

## Safety

- Don't run `helm uninstall`.
- Never force push.
- Never run `terraform destroy`.
- You mustn't run `kubectl delete`.
- Never edit files in `menú/`.

## Checks

- All tests must pass.
- `mypy` must report no errors.
- Don't use `print()`.
- Never commit secrets.
- Never use `console.log`.
""",
    SETTINGS: json.dumps(
        {
            "permissions": {"deny": ["Bash(helm uninstall:*)", "Edit(menú/**)"]},
            "hooks": hooks("bash hooks/push.sh", "python3 hooks/destroy.py", "node hooks/delete.js"),
        },
        indent=2,
        ensure_ascii=False,
    ),
    "hooks/push.sh": """\
#!/usr/bin/env bash
command=$(jq -r '.tool_input.command')
if echo "$command" | grep -qE 'git +push.*(--force|-f)'; then
  echo "History is shared" >&2
  exit 2
fi
""",
    "hooks/destroy.py": """\
import json
import sys

if "terraform destroy" in json.load(sys.stdin)["tool_input"]["command"]:
    print("Ask first", file=sys.stderr)
    sys.exit(2)
""",
    "hooks/delete.js": """\
const input = JSON.parse(require("fs").readFileSync(0, "utf8"));
if (/kubectl\\s+delete/.test(input.tool_input.command)) {
  console.error("Ask first");
  process.exit(2);
}
""",
    WORKFLOW: """\
on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - run: |
          ruff check .
          make types
      - run: pytest
      - run: npm run lint
""",
    "Makefile": "types:\n\tmypy src\n",
    "package.json": '{\n  "scripts": {\n    "lint": "eslint ."\n  }\n}\n',
    "eslint.config.js": 'export default [{ rules: { "no-console": "error" } }];\n',
    "ruff.toml": '[lint]\nselect = ["E", "T20"]\n',
    ".pre-commit-config.yaml": """\
repos:
  - repo: https://github.com/gitleaks/gitleaks
    rev: v8.0.0
    hooks:
      - id: gitleaks
""",
    "menú/soup.txt": "leek\n",
    "src/orders.py": "TOTAL = 0\n",
    "src/till.js": "export const total = 0;\n",
    "tests/test_orders.py": "def test_total():\n    assert sum([1, 2]) == 3\n",
}


def verdicts(report):
    return [rule["verdict"] for rule in report["rules"]]
