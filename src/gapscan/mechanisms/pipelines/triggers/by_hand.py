"""The trigger of a check that nothing runs by itself."""

from gapscan.mechanisms.runs import Trigger
from gapscan.model import ControlKind, Evidence, Stage, no, yes


def manual_trigger(evidence: Evidence | tuple[Evidence, ...] = ()) -> Trigger:
    chain = (evidence,) if isinstance(evidence, Evidence) else evidence
    at = chain[0] if chain else None
    return Trigger(
        kind=ControlKind.LINTER,
        stage=Stage.MANUAL,
        name="a run by hand",
        evidence=chain,
        fires=yes("it sees the violation when someone runs it", at),
        blocks=no("no CI job or hook in the repo runs it", at),
        binding=no("nobody has to run it", at),
        automatic=no("someone has to remember to run it", at),
        fails_closed=no("nothing notices when it is not run", at),
        fix="Run it in CI on pull requests.",
    )
