"""What can be done to a workspace and to its team as a whole."""

import shlex
from itertools import takewhile
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from golutra_py.gui.appearance.theme import CAPTION_PX, theme
from golutra_py.gui.language.wording import worded
from golutra_py.gui.state.machines import Listed, Machines
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.file_dialogs import choose_engine_file, choose_folder, name_engine_file
from golutra_py.protocol import requests
from golutra_py.protocol.machine_files import ReadTeamFile, SaveTeamFile
from golutra_py.protocol.models import Workspace
from golutra_py.protocol.places import Place


class WorkspaceMenu(QObject):
    def __init__(self, mirror: Mirror, machines: Machines, window: QWidget) -> None:
        super().__init__(window)
        self._mirror = mirror
        self._machines = machines
        self._window = window

    def pick_folder(self) -> None:
        """Ask for a folder on this computer, and open it."""
        local = self._machines.local.workspace
        start = Path(local.path).parent if local else Path.home()
        title = self.tr("Open a project folder")
        choose_folder(self._front(), title, start, lambda path: self._machines.open(Place(None, path)))

    def pick_host(self) -> None:
        from golutra_py.gui.remote.opening import HostDialog

        HostDialog(self._machines, self._window.window()).open()

    def open(self, listed: Listed) -> None:
        """Open the workspace. If its folder on this computer is gone, first ask where it is now."""

        async def move(workspace: Workspace, path: str) -> None:
            await local.call(requests.MoveWorkspace(workspace_id=workspace.id, path=path))
            self._machines.open(Place(None, path))

        local, workspace = self._machines.local, listed.workspace
        if workspace is None or workspace.exists or listed.place.host:
            self._machines.open(listed.place)
        else:
            title = self.tr("Where is {name} now?").format(name=workspace.name)
            choose_folder(self._front(), title, Path.home(), lambda path: local.spawn(move(workspace, path)))

    def open_number(self, number: int) -> None:
        """Open the workspace that stands at this place in the rail, counted from 1."""
        for listed in self._machines.listed()[number - 1 : number]:
            self.open(listed)

    def step(self, direction: int) -> None:
        """Open the next or the previous workspace of the rail whose folder is there."""
        places = [
            each.place for each in self._machines.listed() if not each.is_gone or each.place == self._machines.place
        ]
        if self._machines.place in places:
            self._machines.open(places[(places.index(self._machines.place) + direction) % len(places)])
        elif places:
            self._machines.open(places[0])

    def stop_all(self) -> None:
        if workspace := self._mirror.workspace:
            self._mirror.request(requests.StopAll(workspace_id=workspace.id))

    def export_team(self) -> None:
        if workspace := self._mirror.workspace:
            name_engine_file(
                self._mirror,
                self._window,
                self.tr("Export the team"),
                workspace.path,
                "team.toml",
                lambda path: self._mirror.spawn(self._export(workspace, path)),
            )

    async def _export(self, workspace: Workspace, path: str) -> None:
        await self._mirror.call(SaveTeamFile(workspace_id=workspace.id, path=path))
        lines = (await self._mirror.call(ReadTeamFile(path=path))).splitlines()
        if notes := list(takewhile(lambda line: line.startswith(requests.LEFT_OUT), lines)):
            intro = self.tr("These were left out of the file:")
            dialog = FormDialog(self._mirror, self._window, self.tr("The team was exported"), intro)
            left_out = QPlainTextEdit("\n".join(note.removeprefix(requests.LEFT_OUT) for note in notes), readOnly=True)
            left_out.setAccessibleName(intro)
            left_out.setFixedHeight(140)
            dialog.build(left_out, width=460)
            dialog.open()

    def import_team(self) -> None:
        if workspace := self._mirror.workspace:
            choose_engine_file(
                self._mirror,
                self._window,
                self.tr("Import a team"),
                workspace.path,
                ".toml",
                lambda path: self._mirror.spawn(self._plan_import(workspace, path)),
            )

    def _front(self) -> QWidget:
        return QApplication.activeModalWidget() or self._window

    async def _plan_import(self, workspace: Workspace, path: str) -> None:
        text = await self._mirror.call(ReadTeamFile(path=path))  # once: what is imported is what was shown
        plan = await self._mirror.call(requests.PlanImport(workspace_id=workspace.id, text=text))
        entries = ("\n  ".join([each.name, f"$ {shlex.join(each.command)}", *map(worded, each.notes)]) for each in plan)
        commands = QPlainTextEdit("\n\n".join(entries), readOnly=True, tabChangesFocus=True)
        commands.setAccessibleName(self.tr("Commands that will run"))
        commands.setFont(theme().mono_font(CAPTION_PX))
        commands.setFixedHeight(240)
        intro = self.tr("These commands will run on your computer. Import only a file that you trust.")
        if host := self._mirror.host:
            intro = self.tr("These commands will run on {host}. Import only a file that you trust.").format(host=host)
        dialog = FormDialog(self._mirror, self._window, self.tr("Import {name}?").format(name=Path(path).name), intro)
        request = requests.ImportTeam(workspace_id=workspace.id, text=text)
        dialog.build(
            commands, action=self.tr("Import and run"), work=lambda: self._mirror.call(request), role="", width=540
        )
        dialog.open()
