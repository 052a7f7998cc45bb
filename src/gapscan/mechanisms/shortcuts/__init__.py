"""The five shortcuts that agents take, and a few places where each is already in the code."""

from gapscan.mechanisms.shortcuts.mechanism import Shortcuts

MECHANISMS = [Shortcuts]
