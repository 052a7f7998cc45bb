"""From controls to verdicts, the gap and the gate."""
