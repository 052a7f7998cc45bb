"""What a shell, Python or JavaScript program would do, worked out without running it."""
