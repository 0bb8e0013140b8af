"""Notes when each tool call of a turn begins and ends."""

import time
from dataclasses import replace

from golutra_py.agents.reports import Reply
from golutra_py.protocol.models import Step

_RECORD_LAG_S = 0.5  # a call whose record has no time began at most this long before we saw it


class StepClock:
    """One turn's. A call counts as ended when we see its result, which is never too early."""

    def __init__(self) -> None:
        self._known: dict[str, tuple[Step, Step]] = {}  # as it was reported, and with its times

    def stamped(self, reply: Reply) -> Reply:
        recorded = {act.key: act.began_at for act in reply.acts or ()}
        steps = tuple(
            self._stamped(step, recorded.get(step.id)) if step.kind == "tool" and step.id else step
            for step in reply.steps
        )
        timed = {step.id: step for step in steps}
        acts = reply.acts and tuple(
            replace(act, began_at=step.began_at, ended_at=step.ended_at) if (step := timed.get(act.key)) else act
            for act in reply.acts
        )
        return replace(reply, steps=steps, acts=acts)

    def _stamped(self, step: Step, recorded_at: float | None) -> Step:
        reported, timed = self._known.get(key := step.id or "", (None, None))
        if timed and step is reported:
            return timed
        now = time.time()
        began_at = timed.began_at if timed else min(recorded_at or now - _RECORD_LAG_S, now)
        ended_at = None if step.status == "running" else (timed and timed.ended_at) or now
        self._known[key] = step, step.model_copy(update={"began_at": began_at, "ended_at": ended_at})
        return self._known[key][1]
