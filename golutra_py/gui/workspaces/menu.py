"""What can be done to a workspace and to its team as a whole."""

import shlex
from itertools import zip_longest
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.language.wording import worded
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, button, column
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import scrolling
from golutra_py.gui.widgets.file_dialogs import choose_file, choose_folder, save_text
from golutra_py.gui.workspaces.recent import RecentList
from golutra_py.protocol import requests
from golutra_py.protocol.records import PlannedMember, Workspace
from golutra_py.protocol.user_files import read_text

_RECENT_ROW = 44


class WorkspaceCommands(QObject):
    def __init__(self, mirror: Mirror, window: QWidget) -> None:
        super().__init__(window)
        self._mirror = mirror
        self._window = window

    def pick_folder(self) -> None:
        start = Path(self._mirror.workspace.path).parent if self._mirror.workspace else Path.home()
        choose_folder(self._front(), self.tr("Open a project folder"), start, self._mirror.open)

    def show_recent(self) -> None:
        dialog = FormDialog(
            self._mirror, self._window, self.tr("Workspaces"), self.tr("Members keep working when you switch.")
        )
        recent = RecentList(self._mirror, self.open, self.hide)
        self._mirror.opening.connect(dialog.accept)
        other = button(self.tr("Open another folder…"), self.pick_folder)
        height = _RECENT_ROW * min(max(len(self._mirror.recent), 2), 7)
        dialog.build(scrolling(column(recent, STRETCH), height), extra=(other,), width=480)
        dialog.open()
        self._mirror.spawn(self._mirror.load_recent())

    def open(self, workspace: Workspace) -> None:
        """Open the workspace. If its folder is gone, first ask where it is now."""

        async def move(path: str) -> None:
            await self._mirror.call(requests.MoveWorkspace(workspace_id=workspace.id, path=path))
            self._mirror.open(path)

        if Path(workspace.path).is_dir():
            self._mirror.open(workspace.path)
        else:
            title = self.tr("Where is {name} now?").format(name=workspace.name)
            choose_folder(self._front(), title, Path.home(), lambda path: self._mirror.spawn(move(path)))

    def hide(self, workspace: Workspace) -> None:
        async def hide() -> None:
            await self._mirror.call(requests.HideWorkspace(workspace_id=workspace.id))
            await self._mirror.load_recent()

        self._mirror.spawn(hide())

    def stop_all(self) -> None:
        if workspace := self._mirror.workspace:
            self._mirror.request(requests.StopAll(workspace_id=workspace.id))

    def export_team(self) -> None:
        if workspace := self._mirror.workspace:
            request, suggested = requests.ExportTeam(workspace_id=workspace.id), Path(workspace.path) / "team.toml"
            save_text(
                self._mirror, self._window, self.tr("Export the team"), suggested, lambda: self._mirror.call(request)
            )

    def import_team(self) -> None:
        if workspace := self._mirror.workspace:
            choose_file(
                self._window,
                self.tr("Import a team"),
                Path(workspace.path),
                "*.toml",
                lambda path: self._mirror.spawn(self._plan_import(workspace, Path(path))),
            )

    def _front(self) -> QWidget:
        return QApplication.activeModalWidget() or self._window

    async def _plan_import(self, workspace: Workspace, path: Path) -> None:
        text = read_text(path)  # once: what is imported is what was shown
        plan = await self._mirror.call(requests.PlanImport(workspace_id=workspace.id, text=text))
        entries = ("\n  ".join([each.name, f"$ {shlex.join(each.command)}", *_notes(each)]) for each in plan)
        commands = QPlainTextEdit("\n\n".join(entries), readOnly=True, tabChangesFocus=True)
        commands.setAccessibleName(self.tr("Commands that will run"))
        commands.setFont(theme().mono_font(CAPTION_PX))
        commands.setFixedHeight(240)
        intro = self.tr("These commands will run on your computer. Import only a file that you trust.")
        dialog = FormDialog(self._mirror, self._window, self.tr("Import {name}?").format(name=path.name), intro)
        request = requests.ImportTeam(workspace_id=workspace.id, text=text)
        dialog.build(
            commands, action=self.tr("Import and run"), work=lambda: self._mirror.call(request), role="", width=540
        )
        dialog.open()


def _notes(member: PlannedMember) -> list[str]:
    return [worded(code, note) for note, code in zip_longest(member.notes, member.note_codes)]
