from collections import defaultdict

from gapscan.evaluate.programs.starting import unmodelled

PROGRAMS = defaultdict(lambda: unmodelled)
