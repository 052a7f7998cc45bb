"""The periodic report over many repos, and over time."""
