"""How much gapscan reads. Past a limit, that file is listed as not read and the scan goes on."""

FILE_BYTES = 4 * 1024 * 1024
DOCUMENT_DEPTH = 100
DOCUMENT_NODES = 500_000  # counted with YAML aliases written out
SHELL_CHARACTERS = 300_000
PROGRAM_CHARACTERS = 1_000_000  # of Python, JavaScript or TypeScript
LINK_HOPS = 16
GLOB_CHARACTERS = 1000
GLOB_ALTERNATIVES = 256
GLOB_SECONDS = 0.2
GIT_SECONDS = 20
