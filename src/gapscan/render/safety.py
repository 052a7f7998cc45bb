"""Making text from the scanned repo safe to show: no secret's value, and no control codes."""

import re
from functools import lru_cache

MASK = "•••"
_TOKEN = (
    r"\b(?:AKIA|ASIA)[0-9A-Z]{16}\b|\b(?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|xox[abprs]-|AIza|SG\.|dop_v1_)[\w.-]{16,}"
    r"|\b[sr]k[-_](?:live_|test_|ant-|proj-)?[\w-]{16,}|\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
    r"|(?<=hooks\.slack\.com/services/)[\w/]+|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*"
    r"|(?<![\w+/])(?=[\w+/]{0,40}\d)(?=[\w+/]{0,20}[A-Z])(?=[\w+/]{0,20}[a-z])[A-Za-z0-9+/]{60,}={0,2}"
)
_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|pwd|api[_-]?key|access[_-]?key|private[_-]?key|credential|contraseña)"
)
_VALUE = r"""(?:(?<=["'`])[^\s"'`$<{(\\\[|*]{6,}(?=\\?["'`])|(?=[^\s"'`]{0,40}\d)[\w+/=@!#%~-]{6,}(?![\w.(\[]))"""
_SECRET = re.compile(
    rf"""{_TOKEN}|(?P<named>(?i:{_NAME})[\w-]{{0,20}}(?:\\?["'`])? ?(?::=|[:=]| is | es ) ?(?:\\?["'`])?){_VALUE}"""
    r"""|(?P<login>://[^\s:/@]{1,60}:)[^\s@/$]{1,200}(?=@)"""
    r"""|(?P<flag>--(?:password|token|api-key)[ =]["']?)[^\s"'`$<-][^\s"'`]{3,}"""
    r"""|(?P<scheme>\b(?:Bearer|Basic) )(?=\S{0,40}\d)[\w.+/=~-]{12,}"""
)
_MAY_HOLD_A_SECRET = re.compile(r"[\w+/.-]{19}|[:=]|--|Bearer|Basic| [ie]s ")
_CONTROL = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufdd0]"
)


def _masked(secret: re.Match[str]) -> str:
    return (secret[secret.lastgroup] if secret.lastgroup else "") + MASK


@lru_cache(maxsize=16384)
def safe(text: str) -> str:
    if _MAY_HOLD_A_SECRET.search(text):
        text = _SECRET.sub(_masked, text)
    return text if text.isprintable() else _CONTROL.sub("\ufffd", text)


def one_line(text: str, most: int = 0) -> str:
    """Safe text on one line, which a CI runner cannot take for a command either."""
    line = " ".join(safe(text).split()).replace("##[", "## [").replace("##vso[", "## vso[")
    line = f": {line[1:]}" if line.startswith("::") else line
    return line[: most - 1].rstrip() + "…" if most and len(line) > most else line
