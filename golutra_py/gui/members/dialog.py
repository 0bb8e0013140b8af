"""Adds a member to the workspace, or edits one."""

import shlex
from collections.abc import Awaitable, Callable
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.members.approval import ApprovalControls
from golutra_py.gui.members.cli_list import CliChooser, InstallHints, found_agents
from golutra_py.gui.members.fallback import FallbackField
from golutra_py.gui.members.model_controls import ModelControls
from golutra_py.gui.members.resumable import ResumableField
from golutra_py.gui.settings.profiles import ProfilesDialog
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, boxed, button, column, label, row, show_text
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import CheckBox, Select, field
from golutra_py.gui.widgets.file_dialogs import choose_engine_file
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import CliInfo, Member, MemberSpec
from golutra_py.protocol.requests import LinkTools, UpdateMember
from golutra_py.protocol.roles import ROLES
from golutra_py.protocol.words import split_words

_FORM_WIDTH, _CHOOSER_WIDTH, _PROVIDER_WIDTH, _GUTTER = 400, 330, 157, 22
_AT_ONCE = {"name", "avatar", "role", "fallback"}  # the rest of a spec needs a restart
_OF_ONE_CLI = {"definition", "replies", "extra_args", "model", "effort", "profile"}


class MemberDialog(FormDialog):
    """Adds or edits a member.

    Signals: restart_needed(Member): what was saved applies only from the member's next start.
    """

    restart_needed = Signal(object)

    def __init__(
        self,
        mirror: Mirror,
        parent: QWidget,
        add: Callable[[MemberSpec, str], Awaitable[None]],
        member: Member | None = None,
    ) -> None:
        if member:
            title = translate("MemberDialog", "Edit {name}").format(name=member.name)
            intro = "" if member.is_agent else mirror.cli_title(member.cli)
        else:
            title = translate("MemberDialog", "Add a member")
            intro = translate("MemberDialog", "It runs in this folder, with your own sign-in and settings.")
        super().__init__(mirror, parent, title, intro)
        self._add_member = add
        self._member = member
        self._spec = member.spec if member else MemberSpec(name="", cli="")
        self._start = self._spec  # what the form holds at first for the CLI that is chosen
        self._cli = CliInfo(name="", title="", path=None, install="", tested_version="")
        self._listed: list[CliInfo] | None = None
        self._files: list[CliInfo] = []

        if member:
            self.build(self._make_form(), action=self.tr("Save"), work=self._save, width=_FORM_WIDTH)
            mirror.clis_changed.connect(self._list_other_clis)
            self._list_other_clis()
        else:
            columns = row(self._make_chooser(), self._make_form(), spacing=_GUTTER)
            width = _CHOOSER_WIDTH + _GUTTER + _FORM_WIDTH
            self.build(columns, action=self.tr("Add member"), work=self._add, width=width)
            mirror.clis_changed.connect(self._list_clis)
            self._list_clis()
            mirror.spawn(mirror.find_clis())
        mirror.profiles_changed.connect(self._list_profiles)
        mirror.spawn(mirror.load_profiles())
        self.name.setFocus()

    def _make_chooser(self) -> QWidget:
        mirror = self._mirror
        self.chooser = CliChooser()
        self.chooser.chosen.connect(self._on_chosen)
        self._looking = label(self.tr("Looking for installed CLIs…"), "muted")
        self._hints = InstallHints(stacked=True)
        self._missing = QWidget()
        check_again = button(self.tr("Check again"), lambda: mirror.spawn(mirror.find_clis()), "link")
        heading = row(label(self.tr("Not installed"), "caption"), STRETCH, check_again)
        self._missing.setLayout(column(heading, self._hints, spacing=0))
        self.file_button = button(self.tr("Another CLI, from a TOML file…"), self._choose_file, "link")
        holder = QWidget()
        holder.setFixedWidth(_CHOOSER_WIDTH)
        holder.setLayout(
            column(self._looking, self.chooser, row(self.file_button, STRETCH), self._missing, STRETCH, spacing=6)
        )
        return holder

    def _make_form(self) -> QWidget:
        spec, optional = self._spec, self.tr("Optional")
        self.name = QLineEdit(spec.name)
        self.avatar = QLineEdit(spec.avatar, maxLength=16, placeholderText=self.tr("Emoji"))
        self.avatar.setFixedWidth(72)
        self.role = QPlainTextEdit(spec.role, tabChangesFocus=True, placeholderText=self.tr("What it is here to do"))
        self.role.setFixedHeight(72)
        self.role.setAccessibleName(self.tr("Role"))
        self.presets = {
            name: button(translate("Role", name).capitalize(), self._preset_setter(name), "link") for name in ROLES
        }
        self.cli = Select()
        self.cli.activated.connect(self._on_other_cli_chosen)
        self.hand_over_note = label(role="caption", wrap=True)
        self.fallback = FallbackField(self._mirror, spec)
        self.resumable = ResumableField(self._mirror)
        self.model = ModelControls(self._mirror, spec, self)
        self.profile = Select([(spec.profile, spec.profile)])
        self.profile.activated.connect(self._on_profile_activated)
        self.approval = ApprovalControls(self._mirror, spec, self)
        self.arguments = QLineEdit(shlex.join(spec.extra_args), placeholderText=optional)
        self.worktree = CheckBox(self.tr("Work in a git worktree, on a branch of its own"), spec.worktree)
        self.worktree.setEnabled(self._member is None)
        self.link_button = button(self.tr("Give it the team and terminal tools…"), self._link_tools, "link")
        self._shell_note = label(
            self.tr(
                "A shell runs each message that you send it as a command, and replies with the output. Agents cannot "
                "send it anything."
            ),
            "muted",
            wrap=True,
        )
        heading = row(label(self.tr("Role"), "field"), STRETCH, *self.presets.values(), spacing=0)
        modes = row(field(self.tr("Approvals"), self.approval.mode), field(self.tr("Extra arguments"), self.arguments))
        modes.setStretch(0, 3)
        modes.setStretch(1, 2)
        cli_field = field(self.tr("CLI"), self.cli)
        self._for_agents = boxed(
            column(
                column(heading, self.role, spacing=2),
                row(cli_field, self.resumable, self.fallback, even=True),
                self.hand_over_note,
                self.model.row,
                self.model.box.note,
                modes,
                self.approval.warning,
                self.approval.confine,
                spacing=10,
            )
        )
        cli_field.setVisible(self._member is not None)
        self._provider = field(self.tr("Provider"), self.profile)
        self._provider.setFixedWidth(_PROVIDER_WIDTH)
        names = row(field(self.tr("Name"), self.name), field(self.tr("Avatar"), self.avatar), self._provider)
        names.setStretch(0, 1)
        return boxed(
            column(
                names,
                self._for_agents,
                self._shell_note,
                self.worktree,
                row(self.link_button, STRETCH),
                STRETCH,
                spacing=10,
            )
        )

    def _preset_setter(self, name: str) -> Callable[[], None]:
        def apply() -> None:
            self.role.selectAll()  # so that Undo brings the user's own words back
            self.role.insertPlainText(translate("Role", ROLES[name]))
            self.role.verticalScrollBar().setValue(0)

        return apply

    def _list_clis(self) -> None:
        clis = self._mirror.clis + self._files
        if clis != self._listed:
            self._listed = clis
            self._looking.setVisible(not clis)
            self.chooser.show_clis(clis)
            self._hints.show_clis(clis)
            self._missing.setVisible(any(not cli.path for cli in clis))
            self.action_button.setEnabled(bool(self.chooser.name))

    def _choose_file(self) -> None:
        choose_engine_file(self._mirror, self, self.tr("Choose a CLI file"), "~", ".toml", self._on_file_chosen)

    def _on_file_chosen(self, path: str) -> None:
        self._files, self.chooser.name = [_from_file(path)], path
        self._list_clis()

    def _on_chosen(self, cli: CliInfo) -> None:
        if not (self.name.isModified() and self.name.text()):
            self.name.setText(self._mirror.free_name(Path(cli.name).stem))
            self.name.selectAll()
        self._show_cli(cli)
        self.resumable.offer(cli.name)

    def _list_other_clis(self) -> None:
        names = dict.fromkeys([self._spec.cli, *(each.name for each in found_agents(self._mirror.clis))])
        self.cli.set_options([(self._mirror.cli_title(name), name) for name in names], self._start.cli)
        self._show_cli(self._cli_named(self.cli.value))

    def _cli_named(self, name: str) -> CliInfo:
        return next((each for each in self._mirror.clis if each.name == name), _from_file(name))

    def _on_other_cli_chosen(self) -> None:
        """Clear what only the member's own CLI understands, or put it back for that one."""
        if (name := self.cli.value) == self._cli.name:
            return
        kept = self._spec.model_dump(exclude=set() if name == self._spec.cli else _OF_ONE_CLI)
        self._start = start = MemberSpec.model_validate(kept | {"cli": name})
        self.profile.set_options([(start.profile, start.profile)])
        self.arguments.setText(shlex.join(start.extra_args))
        self._show_cli(self._cli_named(name))
        self.model.choose(start.model, start.effort)

    def _show_cli(self, cli: CliInfo) -> None:
        chosen = self.approval.mode.value if cli.name == self._cli.name else self._spec.approval
        self._cli = cli
        self.approval.offer(cli.approvals, chosen, with_own=not self._member or cli.name == self._spec.cli)
        self._for_agents.setVisible(cli.is_agent)
        self._provider.setVisible(cli.is_agent)
        self._shell_note.setVisible(not cli.is_agent)
        self.link_button.setVisible(cli.can_link_tools)
        self._list_profiles()

    def _list_profiles(self) -> None:
        names = [profile.name for profile in self._mirror.profiles if profile.cli == self._cli.name]
        names = list(filter(None, dict.fromkeys([*names, self._start.profile])))
        options = [(self.tr("The CLI's own"), ""), *((name, name) for name in names)]
        self.profile.set_options([*options, (self.tr("Provider profiles…"), None)], self.profile.value or "")
        self.profile.setEnabled(self._cli.takes_provider or self._cli.takes_home)
        self._show_account()

    def _on_profile_activated(self) -> None:
        if self.profile.value is None:
            self.profile.choose(self._start.profile)
            ProfilesDialog(self._mirror, self).open()
        self._show_account()

    def _show_account(self) -> None:
        self.model.offer(self._cli.name, self.profile.value or "")
        note = self.tr("It moves there with its conversation, once its turn has ended.")
        show_text(self.hand_over_note, note if self._is_handed_over() else "")

    def _is_handed_over(self) -> bool:
        account = self._cli.name, self.profile.value or ""
        return self._member is not None and account != (self._spec.cli, self._spec.profile)

    def _link_tools(self) -> None:
        cli = self._cli

        async def link() -> None:
            await self._mirror.call(LinkTools(cli=cli.name))
            await self._mirror.find_clis()

        consequence = self.tr(
            "{cli} takes tools only from its own configuration. This links the golutra-py extension there, for every "
            "use of {cli} under your account. Members get the tools at their next start. Chat and hand-offs work "
            "without them."
        )
        question = self.tr("Change the configuration of {cli}?").format(cli=cli.title)
        dialog = FormDialog(self._mirror, self, question, consequence.format(cli=cli.title))
        dialog.build(action=self.tr("Link the tools"), work=link, role="")
        dialog.open()

    def _read(self) -> MemberSpec:
        values: dict[str, object] = {"name": self.name.text().strip(), "avatar": self.avatar.text().strip()}
        values |= {"cli": self._cli.name, "worktree": self.worktree.isChecked()}
        if self._cli.is_agent:
            try:
                values["extra_args"] = split_words(self.arguments.text())
            except ValueError:
                raise RefusedError(self.tr("The extra arguments have an open quote or end in a backslash.")) from None
            values |= {"role": self.role.toPlainText().strip(), **self.model.values}
            values |= {
                "profile": self.profile.value or "",
                "fallback": self.fallback.select.value,
                **self.approval.values,
            }
        return MemberSpec.model_validate(self._start.model_dump() | values)

    async def _add(self) -> None:
        await self._add_member(self._read(), self.resumable.chosen_id)

    async def _save(self) -> None:
        assert self._member
        spec = self._read()
        member = await self._mirror.call(UpdateMember(member_id=self._member.id, spec=spec))
        needs_start = spec.model_dump(exclude=_AT_ONCE) != self._spec.model_dump(exclude=_AT_ONCE)
        if member.running and needs_start and not self._is_handed_over():
            self.restart_needed.emit(member)


def _from_file(path: str) -> CliInfo:
    return CliInfo(name=path, title=Path(path).name, path=path, install="", tested_version="")
