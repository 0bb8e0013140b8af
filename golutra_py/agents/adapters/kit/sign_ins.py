"""Tells a refused sign-in from other errors, for the CLIs that give only words."""

import re
from dataclasses import replace

from golutra_py.agents.observations import Ended, Outcome

_SIGNED_OUT = re.compile(
    r"""(?:^|\bstatus(?:\ code)?:?\ |HTTP\ |Error:\ |"code":\ ?)401\b
    |authentication_error|UNAUTHENTICATED|invalid_grant|API_KEY_INVALID|API\ key\ (?:not\ valid|expired)
    |(?:sign|log)\ in\ again|run\ '?/login|re-authenticate|[Tt]oken\ refresh\ failed|No\ API\ key\ for""",
    re.VERBOSE,
)


def with_sign_in_noticed(ending: Ended) -> Ended:
    """Return the ending, as `SIGNED_OUT` if it is an error in which the CLI says so."""
    says_so = ending.outcome is Outcome.ERROR and isinstance(ending.detail, str) and _SIGNED_OUT.search(ending.detail)
    return replace(ending, outcome=Outcome.SIGNED_OUT) if says_so else ending
