"""`gapscan fix`: repairs and guards, each proved on the patched files before it is offered."""
