"""What became of a message that was in flight when the engine died, as far as the CLI's own record tells."""

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.observations import Ended, Outcome, Prompted, Said, UsedTool
from golutra_py.agents.reports import Finished, Reply
from golutra_py.agents.screen.layout import letters
from golutra_py.agents.turn.machine import step_of
from golutra_py.protocol.records import Step


def recover_turn(adapter: Adapter, text: str, sent_at: float) -> Finished | None:
    """Return how the turn went; None if the record does not show that the message arrived."""
    steps: dict[str, Step] | None = None
    ending = None
    for entry in adapter.record_since(sent_at):
        if steps is None:
            if isinstance(entry, Prompted) and letters(text) in letters(entry.text):
                steps = {}
        elif isinstance(entry, Said | UsedTool):
            if step := step_of(entry):
                steps[entry.key] = step
        else:
            ending = entry if isinstance(entry, Ended) else Ended(Outcome.DONE)
            break
    if steps is None:
        return None
    # Last words without an end mark may have been a remark before a tool call, so they do not count as an answer.
    return Finished(Reply.of(list(steps.values())), ending or Ended(Outcome.EXITED))
