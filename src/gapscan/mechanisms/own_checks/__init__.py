"""The checks that a project writes for itself: convention tests, validator scripts, greps and custom lint rules."""

from gapscan.mechanisms.own_checks.mechanism import OwnChecks

MECHANISMS = (OwnChecks,)
