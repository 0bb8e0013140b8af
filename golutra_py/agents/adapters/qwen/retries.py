"""Tells why Qwen Code is trying a model request again.

Its recording has the reason only once the API client inside it has given up, and that client first sleeps through up to
three `Retry-After` waits without a trace. So Node is asked to note the status of refused requests in a file of ours.
An interrupt does not wake that client either, and Qwen Code takes no message until it has woken.
"""

import json
from http.client import responses
from pathlib import Path
from urllib.parse import quote

from golutra_py.agents.observations import retry_code
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import Shape
from golutra_py.protocol.phrases import Code, Phrase

_SETTLE_S = 1.5  # a failure that is final ends the turn within this time
_LONG_WAIT_S = 10  # the end of a shorter wait is not worth naming
_LONGEST_SLEEP_S = 60  # the API client leaves a wait this long to Qwen Code, which an interrupt does stop

# It only listens. At the first model request it leaves NODE_OPTIONS, so that the agent's commands do not inherit it.
_LISTENER = """
import {subscribe} from "node:diagnostics_channel";
import {appendFile} from "node:fs";
let refused = false;
subscribe("undici:request:headers", ({request, response: {statusCode: status, headers}}) => {
  if (!/(completions|messages|responses|GenerateContent)([?]|$)/.test(request.path)) return;
  process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? "").replace(/ ?--import=data:\\S+golutra$/, "");
  if (!process.env.NODE_OPTIONS) delete process.env.NODE_OPTIONS;
  const fields = Array.isArray(headers) ? headers.map(String) : Object.entries(headers ?? {}).flat();
  const field = name => fields.find((_, at) => at % 2 && fields[at - 1].toLowerCase() === name);
  const after = field("retry-after");
  const wait = field("retry-after-ms") / 1000 || Number(after) || (Date.parse(after) - Date.now()) / 1000 || 0;
  if (status >= 400 || refused) appendFile(PATH, JSON.stringify({status, wait}) + "\\n", () => {});
  refused = status >= 400;
});
//golutra"""


def node_options(theirs: str, statuses: Path) -> str:
    """Return the user's `NODE_OPTIONS` with the listener, which appends to `statuses`."""
    source = _LISTENER.replace("PATH", json.dumps(str(statuses)))
    return f"{theirs} --import=data:text/javascript,{quote(source, safe='')}".strip()


class _Response(Shape):
    status: int
    wait: float


class Retries:
    """The failures of the model request under way."""

    def __init__(self) -> None:
        self._wakes_at = 0.0
        self.clear()

    def clear(self) -> None:
        self._since: float | None = None
        self._status_line = self._reason = ""
        self._until: int | None = None
        self._attempt = 0

    @property
    def has_failures(self) -> bool:
        return self._since is not None

    def note_status(self, line: Json, now: float) -> None:
        """Take in a line from the listener."""
        response = _Response.of(line)
        if _is_retried(status := response.status):
            if _LONG_WAIT_S <= response.wait < _LONGEST_SLEEP_S:
                self._wakes_at = now + response.wait
            self._since = self._since or now
            self._status_line = f"{status} {responses.get(status, '')}".strip()
            self._until = round(now + response.wait) if response.wait >= _LONG_WAIT_S else None
        else:
            self.clear()

    def note_error(self, status: int, words: str, now: float) -> None:
        """Take in an `api_error` of the recording. One without a status is a lost connection."""
        if not status or _is_retried(status):
            self._since, self._reason = self._since or now, words

    def follow_countdown(self, countdown: tuple[int, int] | None, now: float) -> Code | None:
        if self._since is None or now - self._since < _SETTLE_S:
            return None
        if countdown and countdown[0] != self._attempt:
            self._attempt, self._until = countdown[0], round(now + countdown[1])
        until = self._until if self._until and self._until > now else None
        return retry_code(self._reason or self._status_line, until)

    def pause(self, now: float) -> Code | None:
        """Return until when the API client sleeps, if it does."""
        return Phrase.PAUSED_UNTIL.code(until=round(self._wakes_at)) if now < self._wakes_at else None


def _is_retried(status: int) -> bool:
    return status in (408, 409, 429) or status >= 500
