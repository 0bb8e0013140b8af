"""Which agents have an MCP server connected."""

from collections.abc import Iterator
from contextlib import contextmanager

from golutra_py.protocol.ids import MemberId
from golutra_py.protocol.tools import Surroundings
from golutra_py.shells.agent import Agent
from golutra_py.terminal.signal import Signal


class Presence:
    """Tracks which agents' MCP servers are connected.

    Signals:
    changed(agent): one of its MCP servers connected or went away.
    left(agent): the last one went away.
    """

    def __init__(self) -> None:
        self.changed: Signal[Agent] = Signal()
        self.left: Signal[Agent] = Signal()
        self._connections: list[tuple[Agent, Surroundings]] = []

    def count(self, member_id: MemberId) -> int:
        """How many of the member's MCP servers have listed their tools and still run."""
        return sum(agent.member_id == member_id for agent, _ in self._connections)

    def surroundings(self, agent: Agent) -> Surroundings | None:
        return next((place for other, place in reversed(self._connections) if other == agent), None)

    @contextmanager
    def connected(self, agent: Agent, surroundings: Surroundings) -> Iterator[None]:
        self._connections.append((agent, surroundings))
        self.changed.emit(agent)
        try:
            yield
        finally:
            self._connections.remove((agent, surroundings))
            self.changed.emit(agent)
            if self.surroundings(agent) is None:
                self.left.emit(agent)
