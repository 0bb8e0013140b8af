"""What the dialogs that wait for another machine share."""

import asyncio

from PySide6.QtWidgets import QProgressBar, QWidget

from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import ElidedLabel, boxed, column
from golutra_py.gui.widgets.dialogs import FormDialog, Work


async def connect(mirror: Mirror) -> None:
    """Connect as the user, who may be asked to sign in, and wait until that has worked or failed."""
    mirror.link.connect_now()
    await mirror.link.settled()


class WaitingDialog(FormDialog):
    """A form whose work shows its progress, and ends when the user cancels. Its body includes `progress`."""

    def __init__(self, mirror: Mirror, parent: QWidget, title: str, intro: str) -> None:
        super().__init__(mirror, parent, title, intro)
        self._working: asyncio.Task[object] | None = None
        self.step, self._bar = ElidedLabel("muted"), QProgressBar(textVisible=False)
        self.progress = boxed(column(self.step, self._bar, spacing=6))
        self.progress.hide()
        self.rejected.connect(self._cancel)

    def run(self, work: Work, *, then_close: bool = False) -> None:
        async def run_visibly() -> None:
            if not self.isVisible():  # it was cancelled before this began
                raise asyncio.CancelledError
            self._working = asyncio.current_task()
            self.action_button.setEnabled(False)
            try:
                await work()
            finally:
                self.action_button.setEnabled(True)
                self.progress.hide()

        super().run(run_visibly, then_close=then_close)

    def show_progress(self, step: str, fraction: float | None = None) -> None:
        self.step.set_text(step)
        self._bar.setAccessibleName(step)
        self._bar.setMaximum(0 if fraction is None else 100)
        self._bar.setValue(round(100 * (fraction or 0)))
        self.progress.show()

    def _cancel(self) -> None:
        if self._working:
            self._working.cancel()
