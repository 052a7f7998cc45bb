"""Finding the kinds of mechanism, so that adding one edits no list."""

import pkgutil
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
lazy from importlib.metadata import entry_points

import gapscan.mechanisms
from gapscan.mechanisms.base import Mechanism

ENTRY_POINT_GROUP = "gapscan.mechanisms"


def _from_plug_ins() -> list[type[Mechanism]]:
    # Importing importlib.metadata takes several times as long as seeing that there is nothing for it to find.
    listings = (listing for folder in sys.path for listing in Path(folder).glob("*-info/entry_points.txt"))
    if not any(ENTRY_POINT_GROUP.encode() in listing.read_bytes() for listing in listings):
        return []
    return [point.load() for point in sorted(entry_points(group=ENTRY_POINT_GROUP))]


@cache
def registered() -> tuple[type[Mechanism], ...]:
    package = gapscan.mechanisms
    modules = [import_module(f"{package.__name__}.{found.name}") for found in pkgutil.iter_modules(package.__path__)]
    built_in = [kind for module in modules for kind in getattr(module, "MECHANISMS", ())]
    return (*built_in, *_from_plug_ins())
