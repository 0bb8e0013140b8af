"""Who may write to a session."""

from golutra_py.protocol.errors import ForbiddenError
from golutra_py.shells.agent import Agent
from golutra_py.shells.waiting import until
from golutra_py.terminal.signal import Signal


class Ownership:
    """A released session goes to the agent that has waited longest, or else to the next that asks."""

    def __init__(self, owner: Agent) -> None:
        self.owner: Agent | None = owner
        self.changed: Signal[*tuple[()]] = Signal()
        self._waiting: list[Agent] = []
        self._ended = False

    async def claim(self, agent: Agent, seconds: float) -> None:
        if self.owner is None:
            self._hand_to(agent)
        self._waiting.append(agent)
        try:
            await until(lambda: self._ended or self.owner == agent, self.changed, seconds)
        finally:
            self._waiting.remove(agent)
        if not self._ended:
            self._validate(
                agent, "Wait longer, ask its owner to call release_session, or use spawn_session for your own."
            )

    def release(self, agent: Agent) -> None:
        self._validate(agent, "Only its owner can release it.")
        self._hand_to(next((other for other in self._waiting if other != agent), None))

    def end(self) -> None:
        """Nothing is left to wait for."""
        self._ended = True
        self.changed.emit()

    def _validate(self, agent: Agent, advice: str) -> None:
        if self.owner and self.owner != agent:
            if self.owner.is_user:
                advice = "That is the user: you can only read it. Use spawn_session for your own."
            raise ForbiddenError(f"This session belongs to {self.owner.name}. {advice}")

    def _hand_to(self, agent: Agent | None) -> None:
        self.owner = agent
        self.changed.emit()
