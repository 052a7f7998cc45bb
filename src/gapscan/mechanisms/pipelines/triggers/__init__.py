"""What starts commands by itself: CI services and git hooks."""

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.pipelines.triggers import circleci, github, gitlab, services
from gapscan.mechanisms.runs import Entry


def ci_entries(survey: Survey) -> list[Entry]:
    return [entry for service in (github, gitlab, circleci, services) for entry in service.entries(survey)]
