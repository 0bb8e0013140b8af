"""What became of a message that was in flight when the engine died, as far as the CLI's own record tells."""

from golutra_py.agents.adapter import Adapter
from golutra_py.agents.observations import Ended, Outcome, Prompted, Said, ToolEnded, UsedTool
from golutra_py.agents.reports import Finished
from golutra_py.agents.screen.layout import letters
from golutra_py.agents.turn.open_turn import OpenTurn


def recover_turn(adapter: Adapter, text: str, sent_at: float) -> Finished | None:
    """Return how the turn went; None if the record does not show that the message arrived."""
    turn, ending = None, None
    for entry in adapter.record.recover(sent_at):
        match entry:
            case Prompted() if turn is None:
                turn = OpenTurn(text, ours=True) if letters(text) in letters(entry.text) else None
            case Said() | UsedTool() | ToolEnded() if turn:
                turn.note_entry(entry)
            case Ended() | Prompted(joins_turn=False) if turn:
                ending = entry if isinstance(entry, Ended) else Ended(Outcome.DONE)
                break
    # Last words without an end mark may have been a remark before a tool call, so they do not count as an answer.
    if turn is None:
        return None
    turn.settle_steps(ending := ending or Ended(Outcome.EXITED))
    return Finished(turn.reply(record_is_whole=True), ending)
