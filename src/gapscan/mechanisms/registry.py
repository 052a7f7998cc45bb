"""Finding the kinds of mechanism, so that adding one edits no list."""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

import gapscan.mechanisms
from gapscan.mechanisms.base import Mechanism

ENTRY_POINT_GROUP = "gapscan.mechanisms"


@cache
def registered() -> tuple[type[Mechanism], ...]:
    package = gapscan.mechanisms
    modules = [import_module(f"{package.__name__}.{found.name}") for found in pkgutil.iter_modules(package.__path__)]
    built_in = [kind for module in modules for kind in getattr(module, "MECHANISMS", ())]
    return (*built_in, *(point.load() for point in sorted(entry_points(group=ENTRY_POINT_GROUP))))
