"""The repo's own configs: what they declare against what its code reads, and what their parsers refuse."""

from gapscan.mechanisms.configs.mechanism import Configs

MECHANISMS = [Configs]
