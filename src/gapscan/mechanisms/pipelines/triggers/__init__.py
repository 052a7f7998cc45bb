"""What starts commands by itself: CI services and git hooks."""
