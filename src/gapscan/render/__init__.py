"""A report as terminal text, JSON, SARIF, Markdown or HTML."""
