"""A whole scan: a repo and the options go in, and a report comes out."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gapscan.audit.contract import FILE_NAME, Contract, read_contract
from gapscan.audit.decisions import decided
from gapscan.audit.gate import gated
from gapscan.audit.inspection import Inspection
from gapscan.model import FailOn, GapscanError, Report
from gapscan.repo import Commit, Folder, Node, ParseError, Repo
from gapscan.repo.git import GitError, git
from gapscan.repo.toml_lines import parse_toml
lazy from gapscan.audit.comparison import compared
lazy from gapscan.audit.tightening import against_base, under_policy
lazy from gapscan.repo.outside import read_document


class Options(Struct, frozen=True):
    """The flags. The first four are the contract's keys too: a list adds to the contract's, and a value replaces it."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()
    fail_on: FailOn | None = None
    max_gap: float | None = None
    policy: Path | None = None
    github_rules: Path | None = None
    parallel: bool = False  # fork, to use a second core
    standing_only: bool = False  # the verdicts of one-off rules will not be looked at, and may be left too weak


def _own_contract(repo: Repo) -> Contract:
    text = repo.text(FILE_NAME)
    if text is None:
        if problem := next((entry.why for entry in repo.not_read if entry.path == FILE_NAME), None):
            raise GapscanError(f"{FILE_NAME} cannot be read: {problem}")
        return Contract()
    try:
        return read_contract(parse_toml(text, FILE_NAME))
    except ParseError as error:
        raise GapscanError(f"{FILE_NAME}:{error.line}: not valid TOML: {error.problem}") from None


class Scanner:
    """Scans repos under one set of options, whose files it reads once."""

    def __init__(self, options: Options, today: date | None = None) -> None:
        self.options, self.today = options, today or date.today()
        self.server_rules = read_document(options.github_rules, "json") if options.github_rules else None
        self.policy: Contract | None = None
        self.managed_settings: tuple[Node, ...] = ()
        if options.policy:
            self.policy = read_contract(read_document(options.policy, "toml"), is_policy=True)
            folder = options.policy.parent
            self.managed_settings = tuple(read_document(folder / one, "json") for one in self.policy.managed_settings)

    def _in_force(self, own: Contract) -> Contract:
        options = self.options
        flagged = replace(
            own,
            include=(*own.include, *options.include),
            exclude=(*own.exclude, *options.exclude),
            fail_on=options.fail_on or own.fail_on,
            max_gap=own.max_gap if options.max_gap is None else options.max_gap,
        )
        return under_policy(flagged, self.policy) if self.policy else flagged

    def _inspect(self, repo: Repo, contract: Contract) -> Inspection:
        return Inspection(
            repo,
            contract.include,
            self.server_rules,
            self.managed_settings,
            parallel=self.options.parallel,
            standing_only=self.options.standing_only and not contract.require,
        )

    def _report(self, inspection: Inspection, contract: Contract) -> Report:
        return gated(decided(inspection, contract, self.today), contract)

    def scan(self, repo: Repo) -> Report:
        contract = self._in_force(_own_contract(repo))
        return self._report(self._inspect(repo, contract), contract)

    def scan_folder(self, folder: Folder, base: str | None = None) -> Report:
        """With a base, the gate judges only what has changed since the folder branched from it."""
        return self._scan_change(Repo(folder), folder.root, base) if base else self.scan(Repo(folder))

    def _scan_change(self, repo: Repo, root: Path, base: str) -> Report:
        tip = Commit(root, base)
        branch_point = tip.commit
        with suppress(GitError):  # a shallow clone may not reach it
            branch_point = git(root, "merge-base", tip.commit, "HEAD").strip()
        before = Repo(tip if branch_point == tip.commit else Commit(root, branch_point))
        own = self._in_force(_own_contract(repo))
        try:  # the newest contract, so that an old branch cannot dodge it
            theirs = self._in_force(_own_contract(Repo(tip)))
        except GapscanError as error:  # else the change that mends it could never pass
            theirs = self._in_force(Contract())
            own = replace(own, notes=(*own.notes, f"The base's contract is broken, so the defaults stand in: {error}"))
        contract = against_base(own, theirs)
        inspection = self._inspect(repo, contract)
        as_it_was = replace(contract, accept=theirs.accept, link=theirs.link, require=theirs.require)
        old = self._report(self._inspect(before, contract), as_it_was)
        return compared(self._report(inspection, contract), old, inspection)
