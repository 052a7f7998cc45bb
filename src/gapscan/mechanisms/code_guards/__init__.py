"""Guards in the program itself: preconditions that raise or exit, and constraints in the database."""

from gapscan.mechanisms.code_guards.mechanism import CodeGuards

MECHANISMS = (CodeGuards,)
