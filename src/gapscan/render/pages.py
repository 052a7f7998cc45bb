"""The template engine for HTML and Markdown. Whatever a template prints is masked and escaped on the way."""

import base64
import hashlib
import os
import re
from functools import cache
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from gapscan import knowledge
from gapscan.model import Origin
from gapscan.render import phrases
from gapscan.render.safety import one_line, safe
from gapscan.version import VERSION

# Beside markup, a host's Markdown makes links and notifications of "@name", "#12", "www.x" and "scheme://".
_MARKDOWN_MARK = re.compile(r"[\\`*_\[\]<>|~&$!]")
_MARKDOWN_LINK = re.compile(r"(?<!&)#(?=\w)|@(?=\w)|:(?=//)|(?<=www)\.", re.IGNORECASE)
_CODE_SPAN = re.compile(r"`([^`\n]{1,300})`")


def web_link(origin: Origin, path: str, line: int = 0) -> str:
    """The file at the scanned commit on its host; empty where the remote is not known."""
    if not (origin.remote.startswith("https://") and origin.commit and path):
        return ""
    host = origin.remote.split("/")[2]
    view = "-/blob" if "gitlab" in host else "src" if "bitbucket" in host else "blob"
    anchor = ("#lines-" if "bitbucket" in host else "#L") + str(line) if line else ""
    return f"{origin.remote}/{view}/{origin.commit}/{quote(os.fsencode(origin.prefix + path))}{anchor}"


def _markdown_text(value: Any) -> Any:
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    pieces = _CODE_SPAN.split(one_line(value, 600).replace("``", "` `"))
    return "".join(
        _markdown_code(piece) if number % 2 else _markdown_prose(piece) for number, piece in enumerate(pieces)
    )


def _markdown_code(code: str) -> str:
    return f"`{code.replace('|', '¦')}`"  # a bar would end a table's cell, and no escape works both in and out of one


def _markdown_prose(prose: str) -> str:
    escaped = _MARKDOWN_MARK.sub(lambda mark: "&#96;" if mark[0] == "`" else f"\\{mark[0]}", prose.replace("**", ""))
    return _MARKDOWN_LINK.sub("\\g<0>\u200b", escaped)


def _html_text(value: Any) -> Any:
    return safe(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _with_code(text: str) -> Markup:
    """Backticks become <code>, and emphasis marks go. Nothing else in the text is markup."""
    pieces = _CODE_SPAN.split(safe(text))
    return Markup().join(
        Markup("<code>%s</code>") % piece if number % 2 else piece.replace("**", "")
        for number, piece in enumerate(pieces)
    )


@cache
def _asset(name: str) -> Markup:
    return Markup((knowledge.TEMPLATES / name).read_text(encoding="utf-8"))


def _script_hash(name: str) -> Markup:
    """For the page's content security policy, under which no other script can run."""
    return Markup(base64.b64encode(hashlib.sha256(_asset(name).encode()).digest()).decode())


@cache
def _environment(is_html: bool) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(knowledge.TEMPLATES),
        autoescape=is_html,
        finalize=_html_text if is_html else _markdown_text,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"code": _with_code, "counted": phrases.counted, "trusted": Markup}
    environment.globals |= {
        "asset": _asset,
        "script_hash": _script_hash,
        "web_link": web_link,
        "phrases": phrases,
        "glossary": knowledge.load("glossary"),
        "version": VERSION,
    }
    return environment


def fill(template: str, **values: Any) -> str:
    return _environment(template.endswith(".html")).get_template(template).render(values)
