"""The dialog for a workspace's sandbox: whether checks need it, and what else confined commands may use."""

import posixpath
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QListWidget, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import abridged, printable, translate, worded
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, button, column, label, row, show_text
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import CheckBox
from golutra_py.gui.widgets.file_dialogs import choose_engine_folder
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.requests import Request
from golutra_py.protocol.sandbox import Allowance, AllowPath, ConfineChecks, DisallowPath, WorkspaceSandbox

_REASON_LINES = 3


class SandboxDialog(FormDialog):
    """Shows the open workspace's choices. Each change applies at once."""

    def __init__(self, mirror: Mirror, parent: QWidget, workspace_id: WorkspaceId) -> None:
        super().__init__(mirror, parent, translate("SandboxDialog", "The sandbox of this workspace"))
        self._workspace_id = workspace_id
        self._listed: list[Allowance] = []
        self.unavailable = label(role="warning", wrap=True)
        self._heading.addWidget(self.unavailable)
        self.confine = CheckBox(self.tr("Run the set-up, the check and git hooks only in a sandbox"))
        self.confine.clicked.connect(lambda on: self._ask(ConfineChecks(workspace_id=workspace_id, on=on)))
        self.consequence = label(role="caption", wrap=True)

        title = self.tr("Confined commands and members may also use")
        self.allowed = QListWidget()
        set_role(self.allowed, "files")
        self.allowed.setAccessibleName(title)
        self.allowed.setFixedHeight(120)
        self.remove_button = button(self.tr("Remove"), self._remove, "link")
        QShortcut(
            QKeySequence.StandardKey.Delete, self.allowed, self._remove, context=Qt.ShortcutContext.WidgetShortcut
        )
        self.path = QLineEdit(placeholderText=self.tr("A folder, file or socket"), maxLength=4096)
        self.path.setAccessibleName(self.tr("The path to allow"))
        browse = IconButton("folder", self.tr("Choose a folder…"))
        browse.clicked.connect(self._browse)
        self.read_only = CheckBox(self.tr("Read only"))
        self.allow_button = button(self.tr("Allow"), lambda: self.run(self._allow), "primary")
        self.build(
            column(self.confine, self.consequence, spacing=3),
            column(
                row(label(title, "field"), STRETCH, self.remove_button),
                self.allowed,
                row(self.path, browse, self.read_only, self.allow_button, grows=self.path),
                spacing=6,
            ),
            width=520,
        )
        self.allow_button.setDefault(True)
        self.path.textChanged.connect(self._enable_buttons)
        self.allowed.currentRowChanged.connect(self._enable_buttons)
        mirror.sandbox_changed.connect(self._refresh)
        self._refresh()
        self.path.setFocus()

    def _refresh(self) -> None:
        sandbox = self._mirror.sandbox
        self.confine.setEnabled(sandbox is not None)
        self.confine.setChecked(sandbox is not None and sandbox.checks != "off")
        show_text(self.unavailable, abridged(worded(sandbox.unavailable), _REASON_LINES) if sandbox else "")
        self.consequence.setText(self._consequence_of(sandbox) if sandbox else "")
        if sandbox and sandbox.allowed != self._listed:
            self._list(sandbox.allowed)
        self._enable_buttons()

    def _consequence_of(self, sandbox: WorkspaceSandbox) -> str:
        if sandbox.checks == "off":
            return self.tr("They run agents' code with your own rights.")
        if sandbox.unavailable:
            return self.tr("There is no sandbox, so they do not run on an agent's work.")
        return self.tr("They cannot write outside their own folders, or read your keys. The network stays open.")

    def _list(self, allowances: list[Allowance]) -> None:
        place, self._listed = self.allowed.currentRow(), allowances
        self.allowed.clear()
        for each in allowances:
            rights = self.tr("{path} (read only)") if each.read_only else self.tr("{path} (read and write)")
            self.allowed.addItem(rights.format(path=printable(each.path)))
        self.allowed.setCurrentRow(min(max(place, 0), len(allowances) - 1))

    def _enable_buttons(self) -> None:
        self.allow_button.setEnabled(bool(self.path.text().strip()))
        self.remove_button.setEnabled(self.allowed.currentRow() >= 0)

    def _ask(self, request: Request[Any]) -> None:
        async def ask() -> None:
            try:
                await self._mirror.call(request)
            except Exception:
                self._refresh()  # or the box would show a choice that was not made
                raise

        self.run(ask)

    def _remove(self) -> None:
        if (place := self.allowed.currentRow()) >= 0:
            self._ask(DisallowPath(workspace_id=self._workspace_id, path=self._listed[place].path))

    def _browse(self) -> None:
        choose_engine_folder(self._mirror, self, self.tr("Choose a folder to allow"), "~", self.path.setText)

    async def _allow(self) -> None:
        typed, read_only = self.path.text(), self.read_only.isChecked()
        path = typed.strip()
        if path.partition("/")[0] == "~":
            path = await self._mirror.link.client.full_path(path) if self._mirror.host else str(Path.home() / path[2:])
        elif workspace := self._mirror.workspace:
            path = posixpath.join(workspace.path, path)
        await self._mirror.call(AllowPath(workspace_id=self._workspace_id, path=path, read_only=read_only))
        if self.path.text() == typed:
            self.path.clear()
        self.path.setFocus()
