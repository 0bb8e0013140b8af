"""A dialog to choose a folder or a file on another machine, which the system's own dialog cannot see."""

import asyncio
import posixpath
from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.language.wording import translate, worded_error
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import row
from golutra_py.gui.widgets.choices import Choice, matching
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.suggestions import Suggestions
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.machine_files import MOST_ENTRIES, FolderListing, ListFolder


class PathPicker(FormDialog):
    """Lists the folder that the typed path is in. With a `suffix` it chooses such a file, and otherwise a folder."""

    def __init__(
        self,
        mirror: Mirror,
        parent: QWidget,
        title: str,
        chosen: Callable[[str], object],
        suffix: str = "",
        *,
        saving: bool = False,
    ) -> None:
        super().__init__(mirror, parent, title, translate("PathPicker", "On {host}").format(host=mirror.host))
        self._suffix, self._saving = suffix, saving
        self._listed: str | None = None  # as it was typed
        self._folder: FolderListing | None = None
        self._listing: asyncio.Task[None] | None = None
        self._result = self._to_replace = ""
        self.suggestions = Suggestions(self.tr("Path"), self.tr("In this folder"), height=224)
        self.path = self.suggestions.line
        self.up_button = IconButton("chevron-up", self.tr("Go to the folder above"))
        self._action = self.tr("Save") if saving else self.tr("Choose")
        self.build(
            row(self.path, self.up_button, spacing=4),
            self.suggestions,
            action=self._action,
            work=self._validate,
            width=480,
        )

        self.path.textChanged.connect(self._on_path_changed)
        self.up_button.clicked.connect(self._go_up)
        self.accepted.connect(lambda: chosen(self._result))
        self.finished.connect(self._stop_listing)

    def open_at(self, folder: str, name: str = "") -> None:
        self.path.setText(posixpath.join(folder, name))
        self.path.setFocus()
        self.open()

    def _split(self) -> tuple[str, str]:
        """Return the typed folder and the name in it."""
        folder, name = posixpath.split(self.path.text())
        return folder or "~", "" if (folder, name) == ("", "~") else name

    def _on_path_changed(self) -> None:
        self.show_error("")
        self._to_replace = ""
        self.action_button.setText(self._action)
        if self._split()[0] == self._listed:
            self._show_entries()
        else:
            self._list_again()

    def _list_again(self) -> None:
        self._stop_listing()
        self._listed, self._folder = self._split()[0], None
        self.suggestions.show_choices([], self.tr("Loading…"))
        self._listing = self._mirror.spawn(self._list(self._listed))

    def _stop_listing(self) -> None:
        if self._listing:
            self._listing.cancel()

    async def _list(self, typed: str) -> None:
        try:
            self._folder = await self._mirror.call(ListFolder(path=typed))
        except RefusedError as error:
            self.suggestions.show_choices([], worded_error(error))
        else:
            self._show_entries()

    def _show_entries(self) -> None:
        if (folder := self._folder) is None:
            return
        typed, base = self._split()
        files = [name for name in folder.files if self._suffix and name.lower().endswith(self._suffix)]
        choices = [
            *(Choice(name, partial(self._enter, posixpath.join(typed, name)), "folder") for name in folder.folders),
            *(Choice(name, partial(self.path.setText, posixpath.join(typed, name)), "file") for name in files),
        ]
        choices = [each for each in choices if base.startswith(".") or not each.title.startswith(".")]
        choices = choices if self._saving else matching(choices, base)
        if not folder.is_whole:
            state = self.tr("Only {most} entries are listed. Any other can be typed.").format(most=MOST_ENTRIES)
        else:
            state = "" if choices else self.tr("Nothing here has that name.") if base else self.tr("Nothing to list.")
        self.suggestions.show_choices(choices, state)

    def _enter(self, folder: str) -> None:
        self.path.setText(posixpath.join(folder, self._split()[1] if self._saving else ""))
        self.path.setFocus()

    def _go_up(self) -> None:
        self._enter(posixpath.dirname(self._folder.path if self._folder else self._split()[0]) or "~")

    async def _validate(self) -> None:
        typed, name = self._split()
        if not self._suffix:
            self._result = (await self._mirror.call(ListFolder(path=posixpath.join(typed, name)))).path
            return
        folder = await self._mirror.call(ListFolder(path=typed))
        self._result = posixpath.join(folder.path, name)
        is_missing = name not in folder.files and folder.is_whole
        if not name or name in folder.folders or (is_missing and not self._saving):
            raise RefusedError(self.tr("{path} is not a file.").format(path=self._result))
        if self._saving and not is_missing and self._to_replace != self._result:
            self._to_replace = self._result
            self.action_button.setText(self.tr("Replace"))
            raise RefusedError(self.tr("{name} exists already.").format(name=name))
