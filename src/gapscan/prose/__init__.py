"""From instruction files to rules, and from rules to witnesses."""
