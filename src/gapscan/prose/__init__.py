"""From instruction files to rules, and from rules to witnesses."""

from gapscan.prose.places import looked_for
from gapscan.prose.reading import read_prose
from gapscan.prose.references import Import, imports_of, resolve_import

__all__ = ["Import", "imports_of", "looked_for", "read_prose", "resolve_import"]
