"""Refuses the commands, reads and edits that rule_guard.json lists. Written by `gapscan fix`; yours to change.

An agent runs this before each tool call, with its own name as the argument and the call as JSON on standard input.
Exit status 2 refuses the call. So does any error in here: a guard that cannot decide does not let things through.
"""

import json
import os.path
import re
import subprocess
import sys
from collections import namedtuple
from fnmatch import fnmatchcase
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent

SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
KEYWORDS = {"if", "then", "elif", "else", "while", "until", "do", "!", "{"}
# Commands that run another command, each with those of its options that take a value.
WRAPPERS = {
    "sudo": "-u -g", "doas": "-u", "env": "-u -C", "command": "", "exec": "", "time": "", "nohup": "",
    "nice": "-n", "timeout": "-s -k", "watch": "-n", "xargs": "-I -n -P -L -d", "stdbuf": "",
}  # fmt: skip
LAUNCHERS = {
    "npx": "-p", "bunx": "", "uvx": "--from", "uv run": "--with --project", "poetry run": "", "bundle exec": "",
    "npm exec": "", "pnpm exec": "", "pnpm dlx": "", "yarn dlx": "", "python -m": "", "python3 -m": "",
}  # fmt: skip
# Options that may stand before a subcommand with a value, and options whose value is only text.
GLOBAL_OPTIONS = "-C -c -n -f -p -R --git-dir --work-tree --namespace --context --repo --prefix --filter --profile"
TEXT_OPTIONS = {"--message", "--title", "--body", "--grep"}
READERS = {"cat", "head", "tail", "less", "more", "bat", "nl", "cut", "sort", "diff", "base64", "xxd", "source", "."}
FILTERS = {"grep", "rg", "sed", "awk", "jq", "perl"}  # their first operand is a pattern or a program
WRITERS = {"tee", "rm", "mv", "touch", "truncate"}
COPIERS = {"cp", "mv", "install", "ln", "rsync"}
INTERPRETERS = {"python", "python3", "node", "ruby"}

SUBSTITUTION = r"\$\([^()]*\)|`[^`]*`"
QUOTED = r"""'[^']*'|\$'(?:\\.|[^'\\])*'|"(?:\\.|\$\([^()]*\)|\$(?!\([^()]*\))|[^"\\$])*\""""
PIECE = rf"""{QUOTED}|\\.|{SUBSTITUTION}|[^\s;&|()<>'"`\\$]+|\$"""
TOKEN = rf"#[^\n]*|[0-9&]?(?:>>|>\||>&|<<<|<<|<&|<|>)|&&|\|\||[;&|()\n]|(?:{PIECE})+|\S"
HEREDOC = r"""(?ms)^([^\n]*?)(?<!<)<<-? *['"\\]?(\w+)['"]?([^\n]*)\n(.*?)^\t*\2$"""

# `settings` are the variables set before it; `is_launched` says that something like `uv run` starts it.
Command = namedtuple("Command", "words settings redirects piped_to is_launched")


# Reading a shell line


def without_heredoc(found):
    """A here-document is only text, unless a shell reads it."""
    line = f"{found[1]} {found[3]}"
    is_script = re.search(r"(?:^|[;&|]) *(?:ba|z|da)?sh(?: +-\S+)* *$", line)
    return f"{line}\n{found[4]}" if is_script else line


def unquoted(word):
    pieces = re.findall(PIECE, word, re.DOTALL)
    return "".join(
        re.sub(r'\\(["\\$`])', r"\1", piece[1:-1]) if piece[0] == '"'
        else piece[1:-1] if piece[0] == "'"
        else piece[2:-1] if piece.startswith("$'")
        else piece[-1] if piece[0] == "\\"
        else piece
        for piece in pieces
    )  # fmt: skip


def commands_in(line):
    """Every command that a shell line would start, however it is chained, wrapped or substituted."""
    line = re.sub(HEREDOC, without_heredoc, line).replace("\\\n", "")
    found, words, redirects, operator = [], [], [], ""
    tokens = [token for token in re.findall(TOKEN, line, re.DOTALL) if token[0] != "#"]
    for index, token in enumerate([*tokens, ";"]):
        if token in ("'", '"', "`"):
            raise ValueError("a quote is not closed")
        if token in (";", "&", "&&", "|", "||", "(", ")", "\n"):
            piped_to = commands_in(tokens_until_end(tokens[index + 1 :])) if token == "|" else []
            found += unwrapped(Command(words, [], redirects, piped_to, False))
            words, redirects = [], []
        elif re.fullmatch(r"[0-9&]?[<>][<>|&]*", token):
            operator = token
        else:
            found += substituted(token)
            if operator:
                redirects.append((operator, unquoted(token)))
            else:
                words.append(unquoted(token))
            operator = ""
    return found


def tokens_until_end(tokens):
    ends = [index for index, token in enumerate(tokens) if token in (";", "&", "&&", "|", "||", ")", "\n")]
    return " ".join(tokens[: ends[0]] if ends else tokens)


def substituted(word):
    """The commands in `$(...)` and backticks."""
    if "$(" not in word and "`" not in word:
        return []
    live = [re.sub(r"\\.", "", piece) for piece in re.findall(PIECE, word, re.DOTALL) if piece[-1] != "'"]
    inner = re.findall(SUBSTITUTION, " ".join(live))
    return [command for text in inner for command in commands_in(text[2:-1] if text[0] == "$" else text[1:-1])]


def after_options(words, with_value):
    while words and words[0].startswith("-"):
        words = words[2:] if words[0] in with_value.split() else words[1:]
    return words


def unwrapped(command):
    """The command, then whatever it runs in turn."""
    words, settings = command.words, command.settings
    while words and (words[0] in KEYWORDS or re.match(r"\w+=", words[0])):
        words, settings = words[1:], [*settings, words[0]]
    program, arguments = words[0].rpartition("/")[2] if words else "", words[1:]
    command = Command([program, *arguments], settings, command.redirects, command.piped_to, command.is_launched)
    if program == "eval":
        return [command, *commands_in(" ".join(arguments))]
    if program in SHELLS:
        scripts = [after_options(arguments[at:], "") for at, word in enumerate(arguments) if re.match(r"-\w*c", word)]
        lines = [script[0] for script in scripts if script] + [text for how, text in command.redirects if how == "<<<"]
        return [command, *commands_in("\n".join(lines))]
    launcher = next((name for name in (program, " ".join(command.words[:2])) if name in LAUNCHERS), "")
    if launcher:
        inner = after_options(words[len(launcher.split()) :], LAUNCHERS[launcher])
    elif program in WRAPPERS and arguments[:1] != ["-v"]:
        inner = after_options(arguments, WRAPPERS[program])[1 if program == "timeout" else 0 :]
    else:
        return [command]
    return [command, *unwrapped(Command(inner, settings, [], command.piped_to, command.is_launched or bool(launcher)))]


# Commands


def fits(word, choices):
    """`choices` are wildcard patterns with `|` between them."""
    return any(fnmatchcase(word, choice) for choice in choices.split("|"))


def spelled_out(program, arguments):
    """With `-fd` also as `-f` and `-d`, and without messages, which may say anything."""
    found, is_text = [], False
    for word in arguments:
        letters = re.match(r"-([a-ln-zA-Z]*m)" if program == "git" else "$^", word) or re.match(r"-([a-zA-Z]+)$", word)
        if not is_text:
            found += [word, word.partition("=")[0]] if word.startswith("--") else [word]
            found += [f"-{letter}" for letter in letters[1]] if letters else []
        is_text = not is_text and (word in TEXT_OPTIONS or bool(program == "git" and re.fullmatch(r"-[a-z]*m", word)))
    return found


def git(folder, *arguments):
    return subprocess.run(
        ["git", "-C", str(folder), *arguments], capture_output=True, text=True, check=False
    ).stdout.strip()


def matches(pattern, command, line, folder):
    program, *subcommands = pattern["run"].split()
    if not fits(command.words[0], program) or (command.is_launched and pattern.get("unless_launched")):
        return False
    rest = command.words[1:]
    for subcommand in subcommands:
        rest = after_options(rest, GLOBAL_OPTIONS)
        if not rest or not fits(rest[0], subcommand):
            return False
        rest = rest[1:]
    given = command.settings + spelled_out(command.words[0], command.words[1:])
    operands = [word for word in rest if not word.startswith("-")]
    return (
        all(any(fits(word, choices) for word in given) for choices in pattern.get("with", []))
        and not any(fits(word, choices) for word in given for choices in pattern.get("without", []))
        and pattern.get("least_operands", 0) <= len(operands) <= pattern.get("most_operands", len(operands))
        and pattern.get("saying", "") in " ".join(line.lower().split())
        and ("piped_to" not in pattern or any(fits(one.words[0], pattern["piped_to"]) for one in command.piped_to))
        and ("on_branch" not in pattern or fits(git(folder, "branch", "--show-current"), pattern["on_branch"]))
    )


# Files


def files_used(command):
    """("read", "edit" or "delete", path) for each file that a command plainly uses."""
    program, arguments = command.words[0], command.words[1:]
    if program == "git" and arguments[:1] in (["rm"], ["mv"]) and "--cached" not in arguments:
        program, arguments = arguments[0], arguments[1:]
    operands = [word for word in arguments if not word.startswith("-")]
    reads = [path for how, path in command.redirects if how == "<"]
    edits = [path for how, path in command.redirects if ">" in how and not how.endswith("&")]
    reads += operands if program in READERS else []
    edits += operands if program in WRITERS else []
    edits += [word[3:] for word in operands if program == "dd" and word.startswith("of=")]
    if program in FILTERS:
        reads += operands[1:]
        if program in ("sed", "perl") and any(re.match(r"-[a-zA-Z]{0,2}i|--in-place", word) for word in arguments):
            edits += operands[1:]
    if program in COPIERS and operands:
        reads += operands[:-1]
        edits += [operands[-1], *(f"{operands[-1]}/{Path(path).name}" for path in operands[:-1])]
    if program in INTERPRETERS and ("-c" in arguments or "-e" in arguments):
        code = " ".join(operands)
        named = re.findall(r"""(?:open|Path|File|Sync|read|write)\(['"]([^'"]+)['"]""", code)
        reads += named
        edits += (
            named if re.search(r"""['"][wax]b?\+?['"]|write_|writeFile|File\.write|append[F]|unlink""", code) else []
        )
    uses = {"read": reads, "edit": edits, "delete": operands if program == "rm" else []}
    return [(use, path) for use, paths in uses.items() for path in paths]


def expanded(path):
    """The files that a `*` in the last part of a path stands for."""
    if "*" not in path.name or not path.parent.is_dir():
        return [path]
    shown = [file for file in path.parent.iterdir() if path.name[0] == "." or file.name[0] != "."]
    return [file for file in shown if fnmatchcase(file.name, path.name)]


def covers(pattern, path):
    """`*` stays in one folder, and `**` crosses folders."""
    meanings = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}
    pieces = re.findall(r"\*\*/|\*\*|\*|[^*]+", pattern)
    return re.fullmatch("".join(meanings.get(piece) or re.escape(piece) for piece in pieces), path)


def protects(rule, action, path):
    names = [
        os.path.relpath(form, ROOT) for form in (path, os.path.realpath(path))
    ]  # as given, and with links followed
    is_covered = any(
        any(covers(pattern, name) for pattern in rule.get(action, []))
        and not any(covers(pattern, name) for pattern in rule.get("except", []))
        for name in [name.replace(os.sep, "/") for name in names if not name.startswith("..")]
    )
    if is_covered and rule.get("allow_new"):  # a file stays new until it is added to git
        return path.is_file() and bool(git(ROOT, "ls-files", "--", names[1]) or not git(ROOT, "rev-parse", "--git-dir"))
    return is_covered


# Deciding


def broken_by(rules, action, subject, folder):
    """The rules that a call would break."""
    if action == "patch":
        paths = re.findall(r"(?m)^\*\*\* (?:\w+ File|Move to): (.+)$", subject)
        return [rule for path in paths for rule in broken_by(rules, "edit", path.strip(), folder)]
    if action != "command":
        return [rule for rule in rules if protects(rule, action, folder / subject)]
    broken = []
    for command in commands_in(subject):
        if command.words[0] == "cd" and len(command.words) > 1:
            folder = folder / command.words[-1]
        for rule in rules:
            if any(matches(pattern, command, subject, folder) for pattern in rule.get("commands", [])):
                broken.append(rule)
        for use, path in files_used(command):
            for match in expanded(folder / path):
                broken += broken_by(rules, use, match, folder)
    return broken


def field(event, dotted):
    value = event
    for key in dotted.split("."):
        value = json.loads(value) if isinstance(value, str) else value  # some hosts send the arguments as JSON text
        value = value.get(key) if value else None
    return value


def decide(agent, event):
    """The exit status."""
    data = json.loads((HERE / "rule_guard.json").read_text(encoding="utf-8-sig"))
    known = data["agents"][agent]
    calls = [call for call in known["calls"] if field(event, call["when"]) == call["is"]]
    asked = [(call["action"], field(event, call["at"])) for call in calls if field(event, call["at"]) is not None]
    if not asked and (calls or not any(field(event, call["when"]) for call in known["calls"])):
        raise ValueError("the event holds no command or path")
    rules = [rule for rule in data["rules"] if agent in rule["agents"]]
    broken = broken_by(rules, asked[0][0], asked[0][1], Path(event.get("cwd") or ROOT)) if asked else []
    refusing = [rule for rule in broken if rule["effect"] != "ask"]
    if refusing:
        rule = refusing[0]
        print(f"Refused by a rule in {rule['source']}: {rule['rule']}\n{rule['instead']}", file=sys.stderr)
        return 2
    reason = json.dumps(f"{broken[0]['source']}: {broken[0]['rule']} {broken[0]['instead']}") if broken else ""
    print(json.dumps(known["ask"]).replace('"{reason}"', reason) if broken else "{}")
    return 0


if __name__ == "__main__":
    try:
        status = decide(sys.argv[1], json.load(sys.stdin))
    except Exception as error:
        print(f"Refused, as rule_guard.py cannot check this call ({error}). Try a simpler form.", file=sys.stderr)
        status = 2
    sys.exit(status)
