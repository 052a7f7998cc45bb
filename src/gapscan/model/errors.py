"""The error that users see."""


class GapscanError(Exception):
    """Bad input or usage. The message names the cause and what to do; the command line prints it and exits 2."""
