"""Coding agents' own controls: hooks, permissions, sandboxes and ignore files. docs/agents.md is their manual."""

from gapscan.mechanisms.agents.mechanism import AgentGuards

MECHANISMS = [AgentGuards]
