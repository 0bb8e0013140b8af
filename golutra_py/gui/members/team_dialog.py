"""Adds a ready team, after the user has seen and changed who is in it."""

from typing import NamedTuple

from PySide6.QtWidgets import QGridLayout, QLineEdit, QWidget

from golutra_py.gui.members.cli_list import found_agents
from golutra_py.gui.members.ready_teams import ReadyTeam, members_of
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import column, label
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import CheckBox, Select, field
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.merging import GetWorkspaceCommands
from golutra_py.protocol.models import Member, MemberSpec
from golutra_py.protocol.requests import AddTeam


class _Row(NamedTuple):
    spec: MemberSpec
    name: QLineEdit
    cli: Select


class TeamDialog(FormDialog):
    """Shows a ready team's members, whose names and CLIs can be changed."""

    def __init__(self, mirror: Mirror, parent: QWidget, workspace_id: WorkspaceId, team: ReadyTeam) -> None:
        super().__init__(mirror, parent, team.title, team.summary)
        self._team, self._workspace_id = team, workspace_id
        self.members: list[Member] = []  # once they are added
        self.rows = [self._make_row(spec) for spec in members_of(team.kind, mirror.clis)]
        self.worktree = CheckBox(self.tr("The builder works in a git worktree, on a branch of its own"), True)
        self.check = QLineEdit(placeholderText=self.tr("Optional, such as make test"))
        grid = QGridLayout()
        grid.setSpacing(8)
        grid.addWidget(label(self.tr("Name"), "field"), 0, 0)
        grid.addWidget(label(self.tr("CLI"), "field"), 0, 1)
        for number, row in enumerate(self.rows, 1):
            grid.addWidget(row.name, number, 0)
            grid.addWidget(row.cli, number, 1)
        grid.setColumnStretch(0, 1)
        grid.setColumnStretch(1, 1)
        body = column(grid, spacing=14)
        if team.kind == "crew":
            body.addWidget(self.worktree)
        if team.kind != "one":
            body.addWidget(field(self.tr("Check: a command that must pass before work is merged"), self.check))
            mirror.spawn(self._show_check())
        action = self.tr("Add member") if team.kind == "one" else self.tr("Add the team")
        self.build(body, action=action, work=self._add, width=440)
        self.action_button.setFocus()

    def _make_row(self, spec: MemberSpec) -> _Row:
        name = QLineEdit(self._mirror.free_name(spec.name))
        name.setAccessibleName(self.tr("Name"))
        cli = Select(((each.title, each.name) for each in found_agents(self._mirror.clis)), spec.cli)
        cli.setAccessibleName(self.tr("The CLI of {name}").format(name=name.text()))

        def follow_cli() -> None:
            if spec.name == spec.cli and not name.isModified():
                name.setText(self._mirror.free_name(cli.value))

        cli.currentIndexChanged.connect(follow_cli)
        return _Row(spec, name, cli)

    async def _show_check(self) -> None:
        commands = await self._mirror.call(GetWorkspaceCommands(workspace_id=self._workspace_id))
        if self.isVisible() and not self.check.isModified():
            self.check.setText(commands.check)

    async def _add(self) -> None:
        specs = [self._chosen(row) for row in self.rows]
        lead = specs[0].name if self._team.kind == "crew" else ""
        check = self.check.text().strip() if self.check.isModified() else None
        request = AddTeam(workspace_id=self._workspace_id, members=specs, lead=lead, check=check)
        self.members += await self._mirror.call(request)

    def _chosen(self, row: _Row) -> MemberSpec:
        worktree = row.spec.worktree and self.worktree.isChecked()
        return row.spec.model_copy(update={"name": row.name.text().strip(), "cli": row.cli.value, "worktree": worktree})
