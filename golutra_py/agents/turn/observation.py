"""What the turn machine is shown at each step."""

from dataclasses import dataclass, field

from golutra_py.agents import timing
from golutra_py.agents.observations import Activity, ScreenReading
from golutra_py.agents.screen.extractor import Extraction


@dataclass(frozen=True)
class Observation:
    """Everything that is known about the CLI at one moment."""

    now: float
    screen: ScreenReading
    signal: Activity | None = None  # None if the CLI gives none
    quiet_s: float = 0  # since its last output
    untouched_s: float = float("inf")  # since a person's last key
    extraction: Extraction = field(default_factory=Extraction)
    signal_lasts_s: float = timing.STALE_SIGNAL_S  # against an empty box and silence

    @property
    def activity(self) -> Activity:
        if self.screen.question:
            return Activity.BLOCKED
        if self.screen.busy:
            return Activity.WORKING
        if self.signal is None:
            return Activity.IDLE if self.quiet_s >= timing.SILENCE_S else Activity.WORKING
        if self.screen.idle and self.screen.draft is None and self.quiet_s >= self.signal_lasts_s:
            return Activity.IDLE
        return self.signal

    @property
    def at_rest(self) -> bool:
        return self.screen.idle and self.activity is Activity.IDLE

    @property
    def has_open_box(self) -> bool:
        """Whether keys would go to the input box, be the CLI idle or at work."""
        return self.screen.box is not None and self.activity is not Activity.BLOCKED

    @property
    def takes_input(self) -> bool:
        return self.at_rest and self.screen.draft is None and self.untouched_s >= timing.PERSON_PAUSE_S
