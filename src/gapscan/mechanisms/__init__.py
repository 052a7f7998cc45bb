"""Whatever can enforce a rule. Each kind is a module or package here, or an entry point, with a `MECHANISMS` list."""
