"""Running a script's tree along one path."""

from collections.abc import Callable
from functools import lru_cache, partial

from gapscan.evaluate.machine import LostError
from gapscan.evaluate.programs import spawn
from gapscan.evaluate.programs.options import UnmodelledError
from gapscan.evaluate.shell import tree
from gapscan.evaluate.shell.arithmetic import ArithmeticSyntaxError
from gapscan.evaluate.shell.assigning import assign, declare
from gapscan.evaluate.shell.builtins import BUILTINS
from gapscan.evaluate.shell.conditions import run_conditional, status_of
from gapscan.evaluate.shell.expansion import expand, expand_fields, expand_number, expand_pattern
from gapscan.evaluate.shell.operators import glob_matches
from gapscan.evaluate.shell.parser import DECLARATIONS, parse
from gapscan.evaluate.shell.redirects import apply_redirects
from gapscan.evaluate.shell.state import FAILED, MOST_REASONS, Exit, Jump, LeaveLoop, Return, Shell, Source, Variable
from gapscan.evaluate.values import HOLE, excerpt
from gapscan.evaluate.world import Process, Status, Stream

# A loop that runs an unknown number of times is followed this often. After each round, what it changed is unknown.
UNCERTAIN_ROUNDS = 2


class Interpreter(Shell):
    def run_text(self, text: str, source: Source) -> Status:
        self.machine.step(len(text) >> 5)
        return self._run_from(parse(text), source)

    def _run_from(self, node: tree.Node, source: Source) -> Status:
        outer, place = self.source, (self.machine.path, self.machine.line)
        self.source = source
        self.machine.enter()
        try:
            status = self.run(node)
        except Return:
            self.machine.path, self.machine.line = place
            raise
        finally:
            self.source = outer
            self.machine.depth -= 1
        self.machine.path, self.machine.line = place
        return status

    def run_to_end(self, action: Callable[[], Status]) -> Status:
        try:
            status = action()
        except Jump as jump:
            status = jump.status
        if "EXIT" in self.traps:
            self.status = status
            try:
                self.run_text(*self.traps.pop("EXIT"))
            except Jump as jump:
                status = jump.status
        self._clean_up(0)
        return status

    def run(self, node: tree.Node) -> Status:
        self.machine.step()
        self.status = status = _RUNNERS[type(node)](self, node)
        return status

    def _move_to(self, line: int) -> None:
        source = self.source
        self.machine.path, self.machine.line = source.path, source.first_line + line * source.spans_lines

    # Failure

    def _succeeds(self, status: Status, node: tree.Node) -> bool:
        """The one place where an unknown status becomes two paths."""
        if status is None:
            status = 0 if self.machine.decide(f"the result of `{excerpt(_text_of(node))}` is not known") else FAILED
        self.status = status
        return status == 0

    def _checked(self, status: Status, node: tree.Node) -> Status:
        """Apply `set -e` and the ERR trap."""
        if status == 0 or self.tested:
            return status
        trap = self.traps.get("ERR") if not self.shadowed or "errtrace" in self.options else None
        if not (trap or self.errexit):
            return status
        if self._succeeds(status, node):
            return 0
        status = self.status
        if trap:
            self._tested(partial(self.run_text, *trap))
        if self.errexit:
            self.note(f"`{excerpt(_text_of(node))}` fails, and `set -e` ends the script")
            raise Exit(status)
        return status

    def _tested(self, action: Callable[[], Status]) -> Status:
        self.tested += 1
        try:
            return action()
        finally:
            self.tested -= 1

    def _holds(self, condition: tree.Node) -> bool:
        self.gathered = ()
        return self._succeeds(self._tested(partial(self.run, condition)), condition)

    def _because(self, note: str, action: Callable[[], Status]) -> Status:
        """Run a branch, remembering the condition on the current line that chose it."""
        outer = self.reasons
        self.reasons = tuple(dict.fromkeys((*outer, *self.gathered, self.machine.here(note))))[-MOST_REASONS:]
        try:
            return action()
        finally:
            self.reasons = outer

    # Simple commands

    def _command(self, node: tree.Command) -> Status:
        self._move_to(node.line)
        process, cleanups = self.process, len(self.cleanups)
        printed = len(process.stdout.text), len(process.stderr.text)
        self.substitution_status = 0
        first = node.words[0] if node.words else None
        if isinstance(first, tree.Word) and first.bare in DECLARATIONS:
            action = partial(declare, self, first.bare, self._declared(node.words[1:]))
        else:
            argv = expand_fields(self, [word for word in node.words if isinstance(word, tree.Word)])
            if argv == ["exec"]:
                return self._checked(apply_redirects(self, node.redirects), node)
            action = partial(self._invoke, node, argv)
        try:
            status = self._redirecting(node.redirects, action, cleanups)
        except ArithmeticSyntaxError as error:
            raise LostError(f"an arithmetic error abandons the line: {error}") from None
        if isinstance(first, tree.Word) and first.bare in ("echo", "printf", "cat", "jq"):
            self._note_output(process.stdout.text[printed[0] :] + process.stderr.text[printed[1] :])
        self.variables["PIPESTATUS"] = _statuses((status,))
        return self._checked(status, node)

    def _declared(self, words: list[tree.Word | tree.Assignment]) -> list[str | tree.Assignment]:
        arguments: list[str | tree.Assignment] = []
        for word in words:
            arguments += expand_fields(self, [word]) if isinstance(word, tree.Word) else [word]
        return arguments

    def _note_output(self, text: str) -> None:
        if text.strip(f"{HOLE} \n"):
            self.note(f"prints: {excerpt(text)}")

    def _redirecting(self, redirects: list[tree.Redirect], action: Callable[[], Status], cleanups: int) -> Status:
        if not redirects:
            status = action()
            self.machine.allow_size(len(self.streams[1].text) + len(self.streams[2].text))
            return status
        outer = self.streams
        try:
            opened = apply_redirects(self, redirects)
            status = opened or self._redirecting([], action, cleanups)
        finally:
            self.streams = outer
            self._clean_up(cleanups)
        return None if opened is None and status == 0 else status

    def _clean_up(self, keep: int) -> None:
        while len(self.cleanups) > keep:
            self.cleanups.pop()()

    def _invoke(self, node: tree.Command, argv: list[str]) -> Status:
        if not argv:
            for assignment in node.assignments:
                assign(self, assignment)
            return self.substitution_status
        saved = {each.name: self.variables.get(each.name, Variable()) for each in node.assignments}
        try:
            for assignment in node.assignments:
                assign(self, assignment)
                self.mark(assignment.name, "x")
            return self._call_function(argv) if argv[0] in self.functions else self.call(argv)
        finally:
            self.variables.update(saved)

    def call(self, argv: list[str]) -> Status:
        if builtin := BUILTINS.get(argv[0]):
            try:
                return builtin(self, argv)
            except UnmodelledError:
                raise LostError(f"`{argv[0]}` is used in a way that is not modelled") from None
        streams = self.streams
        return spawn(self.machine, Process(argv, self.environment(), self.cwd, streams[0], streams[1], streams[2]))

    def _call_function(self, argv: list[str]) -> Status:
        arguments, loops = self.arguments, self.loops
        self.arguments, self.loops = argv[1:], 0
        self.shadowed.append({"FUNCNAME": self.variables.get("FUNCNAME", Variable())})
        self.variables["FUNCNAME"] = Variable({"0": argv[0], "1": HOLE})
        try:
            return self._run_from(*self.functions[argv[0]])
        except Return as jump:
            return jump.status
        finally:
            self.variables.update(self.shadowed.pop())
            self.arguments, self.loops = arguments, loops

    def _conditional(self, node: tree.Conditional) -> Status:
        self._move_to(node.line)
        status = self.complain("[[: not found", 127) if self.is_dash() else run_conditional(self, node.condition)
        return self._checked(status, node)

    def _arithmetic(self, node: tree.Arithmetic) -> Status:
        self._move_to(node.line)
        try:
            value = expand_number(self, node.expression)
        except ArithmeticSyntaxError as error:
            return self._checked(self.complain(str(error)), node)
        return self._checked(status_of(None if value is None else value != 0), node)

    def _unparsed(self, node: tree.Unparsed) -> Status:
        """It may do anything, so one path ends here. The other goes on, to see what the rest of the script starts."""
        self._move_to(node.line)
        if not self.machine.decide("this statement could not be parsed", key=tree.Unparsed):
            raise LostError("this statement could not be parsed")
        for command in node.inside:
            self._tested(partial(self.run_apart, command, {}))
        return None

    # Compound commands

    def _block(self, node: tree.Block) -> Status:
        status: Status = 0
        for statement in node.statements:
            status = self.run(statement)
        return status

    def _function(self, node: tree.Function) -> Status:
        self.functions[node.name] = node.body, self.source
        return 0

    def _redirected(self, node: tree.Redirected) -> Status:
        ran = False

        def run_body() -> Status:
            nonlocal ran
            ran = True
            return self.run(node.body)

        status = self._redirecting(node.redirects, run_body, len(self.cleanups))
        return status if ran else self._checked(status, node)

    def _subshell(self, node: tree.Subshell) -> Status:
        if node.background:
            self.jobs += (self.run_apart(node.body, {0: Stream()}),)
            return 0
        return self._checked(self.run_apart(node.body, {}), node)

    def _pipeline(self, node: tree.Pipeline) -> Status:
        if not node.negated:
            return self._checked(self._run_stages(node.stages), node)
        status = self._tested(partial(self._run_stages, node.stages))
        return None if status is None else int(status == 0)

    def _run_stages(self, stages: list[tree.Node]) -> Status:
        if len(stages) == 1:
            return self.run(stages[0])
        statuses, source = [], self.streams[0]
        for stage in stages:
            output = self.streams[1] if stage is stages[-1] else Stream()
            alone = partial(self.run_apart, stage, {0: source, 1: output})
            is_program = isinstance(stage, tree.Command) and _name_of(stage) not in self.functions
            statuses.append(self._tested(alone) if is_program else alone())  # the pipeline as a whole is checked
            source = output
        self.variables["PIPESTATUS"] = _statuses(tuple(statuses))
        failures = [status for status in statuses if status != 0]
        if "pipefail" not in self.options or not failures:
            return statuses[-1]
        return FAILED if failures[-1] is None and any(failures) else failures[-1]

    def _and_or(self, node: tree.AndOr) -> Status:
        self.gathered = ()
        previous, status = node.first, self._tested(partial(self.run, node.first))
        for sign, command in node.rest:
            if status is None and self._adds_nothing(command):
                status = 0 if sign == "||" else None
            elif self._succeeds(status, previous) == (sign == "&&"):
                note = f"`{excerpt(_text_of(previous))}` {'holds' if sign == '&&' else 'does not hold'}"
                action = partial(self._because, note, partial(self.run, command))
                previous, status = command, action() if command is node.rest[-1][1] else self._tested(action)
            else:
                status = self.status
        return status

    def _adds_nothing(self, node: tree.Node) -> bool:
        """Whether it makes no difference if this runs, as in `tool || true` and `$(tool || echo none)`."""
        if not isinstance(node, tree.Command) or node.redirects or node.assignments or "$(" in node.text:
            return False
        is_absorbed = self.streams[1] is not self.process.stdout and self.streams[1].text.endswith(HOLE)
        return _name_of(node) in ("true", ":") or (_name_of(node) == "echo" and is_absorbed and "`" not in node.text)

    def _if(self, node: tree.If) -> Status:
        for condition, body in node.branches:
            if self._holds(condition):
                return self._because(f"`{excerpt(_text_of(condition))}` holds", partial(self.run, body))
        if node.otherwise is None:
            return 0
        note = f"`{excerpt(_text_of(node.branches[-1][0]))}` does not hold"
        return self._because(note, partial(self.run, node.otherwise))

    def _case(self, node: tree.Case) -> Status:
        self._move_to(node.line)
        self.gathered = ()
        subject = expand(self, node.subject)
        status: Status = 0
        falls_through = False
        for arm in node.arms:
            self._move_to(arm.line)
            if falls_through or self._arm_matches(arm, subject):
                status = self._because(f"the pattern `{excerpt(arm.text[:-1])}` matches", partial(self.run, arm.body))
                if arm.ending == ";;":
                    break
                falls_through = arm.ending == ";&"
        return status

    def _arm_matches(self, arm: tree.Arm, subject: str) -> bool:
        uncertain = False
        for pattern in arm.patterns:
            matches = glob_matches(expand_pattern(self, pattern), subject, any_case="nocasematch" in self.options)
            if matches:
                return True
            uncertain |= matches is None
        return uncertain and self.machine.decide(f"whether `{excerpt(arm.text[:-1])}` matches is not known")

    def _round(self, body: tree.Node, *, uncertain: bool) -> bool:
        """Run a loop's body once. False if the loop is to end."""
        before = dict(self.variables) if uncertain else None
        self.loops += 1
        try:
            self.run(body)
        except LeaveLoop as jump:
            self.status = 0
            jump.levels -= 1
            if jump.levels > 0:
                raise
            if not jump.resumes:
                return False
        finally:
            self.loops -= 1
        if before is not None:
            self.forget_changes(before)
        return True

    def _while(self, node: tree.While) -> Status:
        status: Status = 0
        uncertain_rounds = 0
        while uncertain_rounds < UNCERTAIN_ROUNDS:
            guesses = len(self.machine.guesses)
            if self._holds(node.condition) == node.until:
                break
            uncertain = len(self.machine.guesses) > guesses
            uncertain_rounds += uncertain
            if not self._round(node.body, uncertain=uncertain):
                return 0
            status = self.status
            if node.step:
                self._tested(partial(self.run, node.step))
        return status

    def _for(self, node: tree.For) -> Status:
        self._move_to(node.line)
        values = expand_fields(self, node.words)
        status: Status = 0
        for value in values:
            uncertain = value == HOLE  # which may stand for any number of words
            for _ in range(UNCERTAIN_ROUNDS if uncertain else 1):
                self._move_to(node.line)
                if uncertain and not self.machine.decide("what this loop runs over is not known"):
                    break
                self.set(node.name, value)
                if not self._round(node.body, uncertain=uncertain):
                    return 0
                status = self.status
        return status


@lru_cache(maxsize=64)
def _statuses(statuses: tuple[Status, ...]) -> Variable:
    return Variable({str(index): HOLE if each in (None, FAILED) else str(each) for index, each in enumerate(statuses)})


def _name_of(command: tree.Command) -> str | None:
    return command.words[0].bare if command.words and isinstance(command.words[0], tree.Word) else None


def _text_of(node: tree.Node) -> str:
    """The command that gives a statement its status, for messages."""
    match node:
        case tree.Command() | tree.Conditional() | tree.Arithmetic():
            return node.text
        case tree.Pipeline(stages, negated):
            return "! " * negated + _text_of(stages[-1])
        case tree.AndOr(first, rest):
            return " ".join([_text_of(first), *(f"{sign} {_text_of(command)}" for sign, command in rest)])
        case tree.Subshell(body) | tree.Redirected(body) | tree.Block([*_, body]):
            return _text_of(body)
    return "..."


_RUNNERS: dict[type, Callable[..., Status]] = {
    tree.AndOr: Interpreter._and_or,
    tree.Arithmetic: Interpreter._arithmetic,
    tree.Block: Interpreter._block,
    tree.Case: Interpreter._case,
    tree.Command: Interpreter._command,
    tree.Conditional: Interpreter._conditional,
    tree.For: Interpreter._for,
    tree.Function: Interpreter._function,
    tree.If: Interpreter._if,
    tree.Pipeline: Interpreter._pipeline,
    tree.Redirected: Interpreter._redirected,
    tree.Subshell: Interpreter._subshell,
    tree.Unparsed: Interpreter._unparsed,
    tree.While: Interpreter._while,
}
