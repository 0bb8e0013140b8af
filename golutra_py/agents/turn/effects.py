"""What the turn machine asks its runner to do."""

from dataclasses import dataclass

from golutra_py.agents.reports import Report


@dataclass(frozen=True)
class PressEnter:
    pass


@dataclass(frozen=True)
class PressInterrupt:
    pass


@dataclass(frozen=True)
class ClearBox:
    text: str


Effect = Report | PressEnter | PressInterrupt | ClearBox
