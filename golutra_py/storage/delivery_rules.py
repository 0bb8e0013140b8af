"""What the user can do with a delivery. One rule gives a delivery its `actions`, and refuses any other request."""

from enum import StrEnum, auto
from typing import NamedTuple, get_args

from golutra_py.protocol.models import DeliveryAction, DeliveryState


class Circumstance(StrEnum):
    """What the engine must know of a delivery besides its state. Its `reason` is only for people to read."""

    BEHIND_A_TURN = auto()  # queued, until the turn under way ends
    NEEDS_USER = auto()  # queued, until a person has cleared a draft or a screen that is not known
    BEHIND_A_QUESTION = auto()  # the same, but text that is pasted now would be lost or would pick an answer
    SIGNED_OUT = auto()  # queued, until the user has signed its member's CLI in again
    OVER_BUDGET = auto()  # queued, until the user allows more to be spent
    AT_LIMIT = auto()  # failed at a usage limit, or queued until that has reset
    PAUSED = auto()  # skipped, until the user continues its chain
    IN_BACKGROUND = auto()  # delivered, and agents work for it
    REFUSED = auto()  # cancelled, because a request for permission was refused
    LOST = auto()  # ended without anyone knowing how its work went, as after a kill of the engine


_SEND_GOES_ON = (Circumstance.SIGNED_OUT, Circumstance.OVER_BUDGET)


class DeliveryFacts(NamedTuple):
    """All that decides what can be done with a delivery."""

    state: DeliveryState
    circumstance: Circumstance | None
    limit_resets_at: float | None  # if a usage limit has ended its turn
    is_command: bool

    @property
    def needs_user(self) -> bool:
        return self.circumstance in (Circumstance.NEEDS_USER, Circumstance.BEHIND_A_QUESTION, *_SEND_GOES_ON)

    @property
    def actions(self) -> list[DeliveryAction]:
        return [action for action in get_args(DeliveryAction) if self.refusal(action) is None]

    def refusal(self, action: DeliveryAction) -> str | None:
        match action:
            case "send" if self.circumstance in _SEND_GOES_ON:
                return None
            case "send" if not self.state.settled or self.state is DeliveryState.ANSWERED:
                return f"This message is already {self.state}."
            case "resume_at_reset" if self.limit_resets_at is None:
                return "No usage limit with a known reset has ended this message's turn."
            case "send_now" | "paste" | "cancel" if self.state is not DeliveryState.QUEUED:
                return f"This message is no longer waiting: it is {self.state}."
            case "send_now" if self.is_command:
                return "A CLI takes its own commands only between turns."
            case "send_now" if self.circumstance is not Circumstance.BEHIND_A_TURN:
                return "This message is not waiting for a turn to end."
            case "paste" if self.circumstance is not Circumstance.NEEDS_USER:
                return "This message cannot be pasted into the terminal now."
        return None
