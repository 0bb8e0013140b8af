"""How often a forge is asked."""

import time

from golutra_py.forges.api import ForgeError

POLL_S = 30.0
RETRY_S = 5.0
SPARING_POLL_S = 300.0  # once half of the user's quota is used, and for a pull request that is closed
_LONGEST_PAUSE_S = 600.0


def pause_after(error: ForgeError, earlier_failures: int) -> float:
    """Return how long to wait: until the time that the forge has named, or twice as long after each failure."""
    return max(error.retry_at - time.time(), min(RETRY_S * 2 ** min(earlier_failures, 20), _LONGEST_PAUSE_S))
