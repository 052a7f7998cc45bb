"""Linters, type checkers, formatters and the like, by their effective rules. docs/linters.md says what is modelled."""

from gapscan.mechanisms.linters.code_rules import CodeRules
from gapscan.mechanisms.linters.package_managers import PackageManagers
from gapscan.mechanisms.linters.runtime_versions import RuntimeVersions
from gapscan.mechanisms.linters.status import ToolStatus, tool_status

__all__ = ["MECHANISMS", "ToolStatus", "tool_status"]

MECHANISMS = [CodeRules, PackageManagers, RuntimeVersions]
