"""A way into a CLI other than its keyboard. It cannot press a key on a dialog or touch a draft."""

from abc import ABC, abstractmethod


class SideChannel(ABC):
    is_open = False  # until it is, the keyboard is used
    reports_state = False  # the adapter's signal comes from here, and not from the terminal
    closes_dialogs = False  # its interrupt also takes an open dialog off the screen

    async def run(self) -> None:  # noqa: B027
        """Listen as long as the process does."""

    @abstractmethod
    async def deliver(self, text: str) -> None:
        """Hand the message to the CLI. Raises `OSError` if the message may not have arrived."""

    def interrupt(self) -> bool:
        """Interrupt the turn. Return False if that takes the keyboard."""
        return False

    def stop_background(self) -> bool:
        """End all background agents. Return False if that takes the keyboard."""
        return False
