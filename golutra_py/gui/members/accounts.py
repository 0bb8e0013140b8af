"""The dialogs that take a conversation to an account: in a fork, or past a usage limit."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget
from shiboken6 import isValid

from golutra_py.gui.language.wording import translate
from golutra_py.gui.settings.profiles import ProfilesDialog
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import button, label
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import Select, field
from golutra_py.protocol.hand_overs import Account, ContinueWith, Fork, ListAccounts
from golutra_py.protocol.ids import DeliveryId
from golutra_py.protocol.models import Member, Message

_WIDTH = 420


def _account_label(cli_title: str, profile: str) -> str:
    return f"{cli_title} · {profile}" if profile else cli_title


async def _other_accounts(mirror: Mirror, member: Member) -> list[tuple[str, Account]]:
    """Return the label and the value of each account but the member's own."""
    offered = await mirror.call(ListAccounts(workspace_id=member.workspace_id))
    return [
        (_account_label(each.title, each.profile), Account(cli=each.cli, profile=each.profile))
        for each in offered
        if (each.cli, each.profile) != (member.cli, member.spec.profile)
    ]


class ForkDialog(FormDialog):
    """Adds a member that goes on from a reply. Signals: forked(member id)."""

    forked = Signal(int)

    def __init__(self, mirror: Mirror, parent: QWidget, author: Member, reply: Message) -> None:
        intro = translate(
            "ForkDialog",
            "A new member gets the conversation up to this reply, and a worktree with the files as they were then. "
            "{name} is not changed.",
        )
        super().__init__(mirror, parent, translate("ForkDialog", "Fork from here"), intro.format(name=author.name))
        self._author, self._reply = author, reply
        self.name = QLineEdit(mirror.free_name(author.name))
        self.account = Select([(_account_label(mirror.cli_title(author.cli), author.spec.profile), None)])
        fields = field(self.tr("Name"), self.name), field(self.tr("Account"), self.account)
        self.build(*fields, action=self.tr("Fork"), work=self._fork, width=_WIDTH)
        self.name.textChanged.connect(lambda text: self.action_button.setEnabled(bool(text.strip())))
        self.name.selectAll()
        self.name.setFocus()
        mirror.spawn(self._list_accounts())  # not `run`, which would hold Fork back until they are read

    async def _list_accounts(self) -> None:
        accounts = await _other_accounts(self._mirror, self._author)
        if isValid(self):  # it can close at any time
            for text, account in accounts:
                self.account.addItem(text, account)

    async def _fork(self) -> None:
        request = Fork(message_id=self._reply.id, name=self.name.text().strip(), account=self.account.value)
        self.forked.emit((await self._mirror.call(request)).id)


class ContinueDialog(FormDialog):
    """Moves a member that has met a usage limit to another account."""

    def __init__(self, mirror: Mirror, parent: QWidget, member: Member, delivery_id: DeliveryId | None) -> None:
        intro = translate(
            "ContinueDialog",
            "{name} goes on there with what the limit cut off, and stays there. It keeps its name, chat and folder.",
        )
        title = translate("ContinueDialog", "Continue with another account")
        super().__init__(mirror, parent, title, intro.format(name=member.name))
        self._member, self._delivery_id = member, delivery_id
        self.account = Select()
        self._account_field = field(self.tr("Account"), self.account)
        self.none_note = label(
            self.tr("There is no other account. Install another CLI, or add a provider profile."), "warning", wrap=True
        )
        profiles = button(self.tr("Provider profiles…"), self._edit_profiles, "quiet")
        body = self._account_field, self.none_note
        self.build(*body, action=self.tr("Continue"), work=self._continue, extra=(profiles,), width=_WIDTH)
        self.none_note.hide()
        self.action_button.setEnabled(False)
        self.account.setFocus()
        self.run(self._list_accounts)

    def _edit_profiles(self) -> None:
        dialog = ProfilesDialog(self._mirror, self)
        dialog.finished.connect(lambda: self.run(self._list_accounts))
        dialog.open()

    async def _list_accounts(self) -> None:
        accounts = await _other_accounts(self._mirror, self._member)
        self.account.set_options(accounts)
        self._account_field.setVisible(bool(accounts))
        self.none_note.setVisible(not accounts)
        self.action_button.setEnabled(bool(accounts))

    async def _continue(self) -> None:
        await self._mirror.call(
            ContinueWith(member_id=self._member.id, account=self.account.value, delivery_id=self._delivery_id)
        )
