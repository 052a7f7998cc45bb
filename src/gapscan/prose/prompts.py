"""Prompts that sit inside another format: a Gemini command's TOML, or a workflow's agent step."""

from collections.abc import Iterator
from typing import NamedTuple

from gapscan import knowledge
from gapscan.repo import Repo


class Excerpt(NamedTuple):
    """Markdown, and the line of its file that it starts on."""

    text: str
    line: int = 1
    one_line: bool = False  # its line breaks are escapes, so all of it stands on that line


def command_prompt(repo: Repo, path: str) -> list[Excerpt]:
    prompt = repo.toml(path, vital=True)["prompt"]
    if not prompt.text:
        return []
    opening = (repo.text(path) or "").split("\n")[prompt.line - 1].rstrip()
    if opening.endswith(('"""', "'''")) and opening.count(opening[-3:]) == 1:
        return [Excerpt(prompt.text, prompt.line + 1)]
    return [Excerpt(prompt.text, prompt.line, one_line='"""' not in opening and "'''" not in opening)]


def _block_at(rows: list[str], line: int) -> str:
    """A YAML block as it is written, since folding its lines would lose their numbers."""
    body = rows[line - 1 :]
    margin = next((len(row) - len(row.lstrip()) for row in body if row.strip()), 0)
    end = next((index for index, row in enumerate(body) if row[:margin].strip()), len(body))
    return "\n".join(row[margin:] for row in body[:end])


def workflow_prompts(repo: Repo) -> Iterator[tuple[str, str, Excerpt]]:
    """The workflow, the agent and the prompt of each step that runs an agent."""
    actions = knowledge.load("instructions")["action"]
    for path in repo.under(".github/workflows"):
        text = repo.text(path) or "" if path.endswith((".yml", ".yaml")) else ""
        for action in (action for action in actions if action["uses"] in text):
            steps = (step for _, job in repo.yaml(path, vital=True)["jobs"].items() for step in job["steps"])
            inputs = (step["with"] for step in steps if step["uses"].text.startswith(action["uses"]))
            for prompt in (given[name] for given in inputs for name in action["inputs"] if given[name].text):
                if prompt.text_line > prompt.line:
                    excerpt = Excerpt(_block_at(text.split("\n"), prompt.text_line), prompt.text_line)
                else:
                    excerpt = Excerpt(prompt.text, prompt.line, one_line=True)
                yield path, action["agent"], excerpt
