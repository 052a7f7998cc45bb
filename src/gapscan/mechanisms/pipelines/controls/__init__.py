"""What CI, git hooks and the server do about each kind of witness."""
