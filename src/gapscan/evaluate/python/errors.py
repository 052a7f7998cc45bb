"""The built-in exceptions, with the ancestry that the real ones have."""

import builtins

from gapscan.evaluate.python.objects import Class, Instance, Value, methods


def _initialise(py: object, error: Instance, *arguments: Value) -> None:
    error.attributes["args"] = arguments


def _mirror(real: type) -> Class:
    if real.__name__ not in ERRORS:
        bases = tuple(_mirror(base) for base in real.__bases__ if base is not object)
        ERRORS[real.__name__] = Class(real.__name__, bases)
    return ERRORS[real.__name__]


ERRORS: dict[str, Class] = {}
BUILT_IN_ERRORS = {
    name: _mirror(real)
    for name, real in vars(builtins).items()
    if isinstance(real, type) and issubclass(real, BaseException)
}
BASE = ERRORS["BaseException"]
BASE.attributes |= methods({"__init__": _initialise}, tolerant=True) | {"__cause__": None, "__traceback__": None}

for _name, _parent in {
    "JSONDecodeError": "ValueError",
    "TOMLDecodeError": "ValueError",
    "YAMLError": "Exception",
    "PatternError": "Exception",
    "SubprocessError": "Exception",
    "CalledProcessError": "SubprocessError",
    "TimeoutExpired": "SubprocessError",
    "FrozenInstanceError": "AttributeError",
}.items():
    ERRORS[_name] = Class(_name, (ERRORS[_parent],))

FILE_ERRORS = {"ENOENT": "FileNotFoundError", "EISDIR": "IsADirectoryError", "EEXIST": "FileExistsError"}


def is_error(value: Value, name: str = "BaseException") -> bool:
    return type(value) is Instance and ERRORS[name] in value.kind.order
