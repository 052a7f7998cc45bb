"""What the Python and JavaScript interpreters share: the process around them, partly known text, and data files."""
