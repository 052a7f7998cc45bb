import pytest

from gapscan.mechanisms.base import Survey
from gapscan.mechanisms.configs import Configs


@pytest.fixture
def configs(repo_of):
    return lambda files: Configs(Survey(repo_of(files)))


@pytest.fixture
def found(configs):
    """The findings of one family, as (cause, subject)."""

    def findings(files, family, rules=()):
        of_family = (finding for finding in configs(files).findings(rules) if finding.family == family)
        return [(finding.check.partition("/")[2], finding.subject) for finding in of_family]

    return findings
