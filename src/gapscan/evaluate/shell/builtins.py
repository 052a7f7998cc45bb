"""The commands that act on the shell itself."""

from collections.abc import Callable

from msgspec.structs import replace

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.programs.disk import Entry, entry_at, is_installed_later
from gapscan.evaluate.programs.formatting import echo_text, printf_text, unescape
from gapscan.evaluate.programs.launchers import locate
from gapscan.evaluate.programs.options import parse_options
from gapscan.evaluate.shell import assigning
from gapscan.evaluate.shell.arithmetic import ArithmeticSyntaxError
from gapscan.evaluate.shell.conditions import INTEGER, run_test, status_of
from gapscan.evaluate.shell.expansion import expand_number
from gapscan.evaluate.shell.parser import DECLARATIONS
from gapscan.evaluate.shell.state import FAILED, Exit, LeaveLoop, Return, Shell, Source
from gapscan.evaluate.shell.tree import literal
from gapscan.evaluate.values import HOLE, is_known
from gapscan.evaluate.world import HOME, Status
from gapscan.repo import join

Builtin = Callable[[Shell, list[str]], Status]

_OPTION_LETTERS = {"e": "errexit", "u": "nounset", "f": "noglob", "a": "allexport", "E": "errtrace", "n": "noexec"}


def _status_argument(shell: Shell, argv: list[str]) -> Status:
    if len(argv) == 1:
        return shell.status
    if HOLE in argv[1]:
        return None
    return int(argv[1]) % 256 if INTEGER.fullmatch(argv[1]) else shell.complain("numeric argument required", 2)


def _exit(shell: Shell, argv: list[str]) -> Status:
    status = _status_argument(shell, argv)
    shell.note("exits with a status that is not known" if status in (None, FAILED) else f"exits with {status}")
    raise Exit(status)


def _return(shell: Shell, argv: list[str]) -> Status:
    if not shell.shadowed and not shell.sourcing and not shell.is_dash():
        return shell.complain("return: can only `return' from a function or sourced script", 2)
    shell.gather(shell.reasons)
    raise Return(_status_argument(shell, argv))


def _leave_loop(shell: Shell, argv: list[str]) -> Status:
    if shell.loops:
        raise LeaveLoop(min(_count(argv), shell.loops), resumes=argv[0] == "continue")
    return 0


def _count(argv: list[str]) -> int:
    if argv[1:] and not INTEGER.fullmatch(argv[1]):
        raise LostError(f"`{argv[0]}` is given a count that is not known")
    return int(argv[1]) if argv[1:] else 1


def _shift(shell: Shell, argv: list[str]) -> Status:
    count = _count(argv)
    if not 0 <= count <= len(shell.arguments):
        return 1
    shell.arguments = shell.arguments[count:]
    return 0


def take_options(shell: Shell, words: list[str]) -> tuple[str, list[str] | None]:
    """Apply the options of `set` or `bash`. Gives the letters switched on, and the operands if there are any."""
    letters, waiting = "", words[::-1]
    while waiting and waiting[-1].startswith(("-", "+")):
        word = waiting.pop()
        if word in ("-", "--"):
            return letters, waiting[::-1]
        for letter in "" if word.startswith("--") else word[1:]:
            name = waiting.pop() if letter in "oO" and waiting else _OPTION_LETTERS.get(letter, letter)
            if name == "pipefail" and shell.is_dash():
                raise shell.fatal("set: Illegal option -o pipefail")
            (shell.options.add if word[0] == "-" else shell.options.discard)(name)
            letters += letter
    return letters, waiting[::-1] or None


def _set(shell: Shell, argv: list[str]) -> Status:
    operands = take_options(shell, argv[1:])[1]
    if operands is not None:
        shell.arguments = operands
    return 0


def _shopt(shell: Shell, argv: list[str]) -> Status:
    options = parse_options(argv, "suqpo")
    if "s" in options:
        shell.options.update(options.operands)
    elif "u" in options:
        shell.options.difference_update(options.operands)
    else:
        if "p" in options:
            for name in options.operands:
                shell.streams[1].write(f"shopt -{'s' if name in shell.options else 'u'} {name}\n")
        return int(not shell.options.issuperset(options.operands))
    return 0


def _echo(shell: Shell, argv: list[str]) -> Status:
    differs = any("\\" in word for word in argv) or argv[1:2] == ["-e"]
    if differs and shell.is_dash():
        ending = "" if argv[1:2] == ["-n"] else "\n"
        shell.streams[1].write(unescape(" ".join(argv[1 if ending else 2 :]) + ending))
    else:
        shell.streams[1].write(echo_text(argv[1:]))
    return 0


def _printf(shell: Shell, argv: list[str]) -> Status:
    assigns = argv[1:2] == ["-v"] and len(argv) > 2
    text, status = printf_text(shell.machine, argv[3 if assigns else 1 :])
    if assigns:
        shell.set(argv[2], text)
    else:
        shell.streams[1].write(text)
    return status


def _change_folder(shell: Shell, argv: list[str]) -> Status:
    operands = [word for word in argv[1:] if word not in ("-P", "-L", "--")]
    if argv[0] == "popd":
        if not shell.folders:
            return shell.complain("popd: directory stack empty")
        operands, shell.folders = [shell.folders[-1]], shell.folders[:-1]
    target = (shell.get("OLDPWD") or ".") if operands == ["-"] else operands[0] if operands else HOME
    path = HOLE if target.startswith(HOLE) else join(shell.cwd, target)
    is_missing = entry_at(shell.machine, shell.cwd, path) in (Entry.MISSING, Entry.FILE)
    if is_missing and not shell.machine.world.open_environment:  # where earlier steps may have made it
        return shell.complain(f"cd: {target}: No such file or directory")
    if argv[0] == "pushd":
        shell.folders += (shell.cwd,)
    shell.set("OLDPWD", shell.cwd)
    shell.set("PWD", path)
    shell.cwd = path
    return 0


def _pwd(shell: Shell, argv: list[str]) -> Status:
    shell.streams[1].write(f"{shell.cwd}\n")
    return 0


def _source(shell: Shell, argv: list[str]) -> Status:
    if argv[0] == "source" and shell.is_dash():
        return shell.complain("source: not found", 127)
    if len(argv) == 1:
        return shell.complain("filename argument required", 2)
    machine, path = shell.machine, argv[1]
    text, inside = machine.read_file(shell.cwd, path), machine.in_repo(shell.cwd, path)
    if text == HOLE or (text is None and (is_installed_later(path) or machine.world.open_environment)):
        return _run_unknown_text(shell, argv)
    if text is None:
        if not shell.tested:  # `source optional.sh || true` is meant to carry on
            machine.crash = machine.here(f"{inside} does not exist")
        status = shell.complain(f"{path}: No such file or directory")
        if shell.flavour != "bash":
            raise Exit(2 if shell.is_dash() else 1)
        return status
    arguments = shell.arguments
    shell.arguments = argv[2:] or arguments
    shell.sourcing += 1
    try:
        return shell.run_text(text, source_of(shell, path))
    except Return as jump:
        return jump.status
    finally:
        shell.sourcing -= 1
        shell.arguments = arguments if argv[2:] else shell.arguments


def source_of(shell: Shell, path: str) -> Source:
    """Evidence can only point into a file of the repo."""
    inside = shell.machine.in_repo(shell.cwd, path)
    if inside and shell.machine.world.repo.is_file(inside):
        return Source(inside, 1, path)
    return replace(_this_line(shell), name=path)


def _this_line(shell: Shell) -> Source:
    return Source(shell.machine.path, shell.machine.line, shell.source.name, spans_lines=False)


def _run_unknown_text(shell: Shell, argv: list[str]) -> Status:
    """Such text, like a virtualenv's `activate`, is taken to set up variables and return."""
    shell.machine.commands.append(tuple(argv))
    shell.unset_is_unknown = True
    return 0


def _eval(shell: Shell, argv: list[str]) -> Status:
    text = " ".join(argv[1:])
    if not is_known(text):
        _run_unknown_text(shell, argv)
    return shell.run_text(text, _this_line(shell))


def _exec(shell: Shell, argv: list[str]) -> Status:
    command = argv[2:] if argv[1:2] == ["--"] else argv[1:]
    if not command:
        return 0
    shell.traps.clear()
    raise Exit(shell.call(command))


def _trap(shell: Shell, argv: list[str]) -> Status:
    words = [word for word in argv[1:] if word != "--"]
    action, signals = (words[0], words[1:]) if words[1:] else ("-", words)
    for signal in signals:
        name = "EXIT" if signal == "0" else signal.upper()
        shell.traps.pop(name, None)
        if action != "-":
            shell.traps[name] = action, _this_line(shell)
    return 0


def _command(shell: Shell, argv: list[str]) -> Status:
    options = parse_options(argv, "vVp", anywhere=False)
    if "v" in options or "V" in options:
        return _describe(shell, ["command", *options.operands])
    return shell.call(options.operands) if options.operands else 0


def _describe(shell: Shell, argv: list[str]) -> Status:
    options = parse_options(argv, "tpPar")
    for name in options.operands:
        kind = "function" if name in shell.functions else "builtin" if name in BUILTINS else "file"
        path = locate(shell.machine, shell.cwd, name) if kind == "file" else name
        if path is None:
            return 1
        if argv[0] != "hash":
            shell.streams[1].write(f"{kind if 't' in options else path}\n")
    return 0


def _let(shell: Shell, argv: list[str]) -> Status:
    try:
        value = expand_number(shell, literal(",".join(argv[1:])))
    except ArithmeticSyntaxError as error:
        return shell.complain(str(error))
    return status_of(None if value is None else value != 0)


def _wait(shell: Shell, argv: list[str]) -> Status:
    if len(argv) == 1:
        return 0
    return {str(number): status for number, status in enumerate(shell.jobs, 1)}.get(argv[-1])


def _getopts(shell: Shell, argv: list[str]) -> Status:
    """Options that are written one to a word."""
    index = shell.get("OPTIND") or "1"
    if len(argv) < 3 or not INTEGER.fullmatch(index):
        raise LostError("`getopts` is used in a way that is not modelled")
    words = (argv[3:] or shell.arguments)[int(index) - 1 :]
    if not words or not words[0].startswith(("-", HOLE)) or words[0] in ("-", "--"):
        shell.set("OPTIND", str(int(index) + (words[:1] == ["--"])))
        return 1
    letter, attached = words[0][1:2], words[0][2:]
    takes_value = f"{letter}:" in argv[1]
    if HOLE in words[0][:2] or (attached and not takes_value) or (takes_value and not attached and not words[1:]):
        raise LostError("`getopts` is used in a way that is not modelled")
    shell.set(argv[2], letter if letter in argv[1] else "?")
    shell.set("OPTARG", (attached or words[1]) if takes_value else "")
    shell.set("OPTIND", str(int(index) + 1 + (takes_value and not attached)))
    return 0


BUILTINS: dict[str, Builtin] = {
    **dict.fromkeys((":", "true", "umask", "ulimit", "disown", "alias", "unalias"), lambda shell, argv: 0),
    **dict.fromkeys(DECLARATIONS, lambda shell, argv: assigning.declare(shell, argv[0], list(argv[1:]))),
    **dict.fromkeys(("cd", "pushd", "popd"), _change_folder),
    **dict.fromkeys(("break", "continue"), _leave_loop),
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(("test", "["), run_test),
    **dict.fromkeys(("command", "builtin"), _command),
    **dict.fromkeys(("type", "hash"), _describe),
    **dict.fromkeys(("mapfile", "readarray"), assigning.mapfile),
    "false": lambda shell, argv: 1,
    "echo": _echo,
    "eval": _eval,
    "exec": _exec,
    "exit": _exit,
    "getopts": _getopts,
    "let": _let,
    "printf": _printf,
    "pwd": _pwd,
    "read": assigning.read,
    "return": _return,
    "set": _set,
    "shift": _shift,
    "shopt": _shopt,
    "trap": _trap,
    "unset": assigning.unset,
    "wait": _wait,
}
