"""The reader for each format that a profile can name."""

from collections.abc import Callable

from gapscan.mechanisms.agents.permissions import claude, codex, cursor, gemini, opencode
from gapscan.mechanisms.agents.permissions.lists import PermitList
from gapscan.mechanisms.agents.sources import Source

READERS: dict[str, Callable[[Source], PermitList]] = {
    "claude": claude.read_settings,
    "claude-subagent": claude.read_subagent,
    "claude-skill": claude.read_skill,
    "codex-config": codex.read_config,
    "codex-rules": codex.read_rules,
    "cursor-cli": cursor.read_cli,
    "gemini-policy": gemini.read_policy,
    "gemini-settings": gemini.read_settings,
    "opencode": opencode.read_config,
}
