"""Each agent's permissions, with its own exact matching. A profile names its format as `permissions`."""
