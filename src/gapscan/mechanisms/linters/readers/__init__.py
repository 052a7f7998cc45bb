"""One reader for each family of tools: `read(tool, use, path)` gives the Rulebook for a file, or None."""
