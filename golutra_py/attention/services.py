"""Speaks to an alert service through Apprise, and keeps its address out of every log and error."""

import logging
import re
from typing import Any

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.shells.apart import in_own_thread

_ANSWER_S = 30
_LIMIT_S = 60
_SECRET_CHARS = 4  # a shorter part of an address is none

for _logger in map(logging.getLogger, ("apprise", "urllib3")):
    _logger.propagate = False
    _logger.addHandler(logging.NullHandler())


def _client(url: str) -> Any:
    import apprise  # slow to import, and most engines never need it

    client = apprise.Apprise()
    if not (service := apprise.Apprise.instantiate(url)):
        raise RefusedError(Phrase.BAD_ALERT_ADDRESS.code())
    service.socket_read_timeout = _ANSWER_S  # with its own 4 s, a slow service would get each alert again and again
    client.add(service)
    return client


async def require_valid(url: str) -> None:
    if not re.fullmatch(r"[A-Za-z0-9]{2,32}://\S*", url):
        raise RefusedError(Phrase.BAD_ALERT_ADDRESS.code())
    await in_own_thread("alert", lambda: _client(url))


async def send(url: str, title: str, body: str) -> Code | None:
    """Send plain text, and return why that has failed, if it has."""

    def notify() -> Code | None:
        result = _client(url).notify(body, title, body_format="text", timeout=_LIMIT_S, log_level=logging.WARNING)
        if result:
            return None
        words = next((entry.message for entry in result.logs()), "")
        for part in sorted(re.findall(rf"[^\s:/@?&=#]{{{_SECRET_CHARS},}}", url.partition("://")[2]), key=len)[::-1]:
            words = re.sub(re.escape(part), "…", words, flags=re.IGNORECASE)
        return Phrase.ALERT_FAILED.code(words[:300])

    try:
        return await in_own_thread("alert", notify)
    except Exception as error:  # its words may hold the address
        return Phrase.ALERT_FAILED.code(type(error).__name__)
