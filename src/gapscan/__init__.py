"""Find which rules for coding agents are enforced, and which are only prose."""
