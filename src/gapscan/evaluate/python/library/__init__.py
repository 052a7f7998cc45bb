"""Python's built-ins and standard library. Only what is listed here can be reached by a program."""

from importlib import import_module

from gapscan.evaluate.python.objects import Module
from gapscan.evaluate.python.runtime import Runtime

# Each file is imported when first needed. Its MODULES give, by name, a function that makes the module's attributes.
_MODELS = {
    "system": "sys os atexit asyncio importlib importlib.util runpy shutil platform tempfile select traceback",
    "paths": "os.path posixpath pathlib fnmatch glob",
    "streams": "io codecs",
    "regexes": "re",
    "data": "json json.decoder tomllib tomli yaml",
    "children": "subprocess",
    "words": "shlex base64 string textwrap unicodedata urllib.parse",
    "options": "argparse",
    "tools": "collections collections.abc itertools functools contextlib copy operator",
    "records": "dataclasses enum typing typing_extensions abc types",
}
_FILE_OF = {name: file for file, names in _MODELS.items() for name in names.split()}


def built_in_module(py: Runtime, name: str) -> Module | None:
    if name not in _FILE_OF:
        return None
    make = import_module(f"{__name__}.{_FILE_OF[name]}").MODULES[name]
    return Module(name, dict(make(py)), is_partial=True)
