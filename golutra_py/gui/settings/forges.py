"""Forges: where issues and pull requests are."""

from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, clear_layout, column, label, row
from golutra_py.gui.widgets.dialogs import FormDialog, confirm
from golutra_py.gui.widgets.fields import Select, field, scrolling
from golutra_py.protocol.pull_requests import AddForge, ForgeAccount, ListForges, RemoveForge

_TITLES = {"gitea": "Gitea, Forgejo", "github": "GitHub"}


class ForgesDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget) -> None:
        intro = translate(
            "ForgesDialog",
            "Issues and pull requests are on a forge. A GitHub to which gh is signed in needs no adding.",
        )
        super().__init__(mirror, parent, translate("ForgesDialog", "Forges"), intro)
        self.accounts: list[ForgeAccount] = []
        self._rows = column(spacing=6)
        self.add_button = button(self.tr("Add a forge…"), self._add, "primary")
        self.build(scrolling(column(self._rows, STRETCH), 140), extra=(self.add_button,), width=460)
        self.run(self._load)

    async def _load(self) -> None:
        self.accounts = await self._mirror.call(ListForges())
        clear_layout(self._rows)
        for account in self.accounts:
            self._rows.addWidget(self._entry(account))
        if not self.accounts:
            self._rows.addWidget(label(self.tr("None yet."), "vacant"))

    def _entry(self, account: ForgeAccount) -> QWidget:
        place = self.tr("The system's keyring") if account.token_in_keyring else account.token_variable or "gh"
        address = ElidedLabel("field")
        address.set_text(account.url)
        delete = IconButton("trash", self.tr("Delete {name}").format(name=account.url))
        delete.clicked.connect(lambda: self._delete(account))
        entry = QWidget()
        set_role(entry, "card")
        words = column(address, label(f"{_TITLES[account.kind]} · {place}", "caption"), spacing=1)
        entry.setLayout(row(words, delete, spacing=2, margins=(12, 8, 8, 8)))
        return entry

    def _add(self) -> None:
        dialog = ForgeDialog(self._mirror, self)
        dialog.accepted.connect(lambda: self.run(self._load))
        dialog.open()

    def _delete(self, account: ForgeAccount) -> None:
        async def delete() -> None:
            await self._mirror.call(RemoveForge(url=account.url))
            self.run(self._load)

        question = self.tr("Forget {address}?").format(address=account.url)
        consequence = self.tr("Its token is removed from the keyring, and its pull requests can no longer be followed.")
        confirm(self._mirror, self, question, consequence, self.tr("Delete"), delete)


class ForgeDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget) -> None:
        intro = translate(
            "ForgeDialog", "The token must allow reading your account and issues, and writing to repositories."
        )
        super().__init__(mirror, parent, translate("ForgeDialog", "Add a forge"), intro)
        self.url = QLineEdit(placeholderText="https://git.example.com")
        self.kind = Select([(title, kind) for kind, title in _TITLES.items()])
        self.place = Select(
            [(self.tr("The system's keyring"), "keyring"), (self.tr("An environment variable"), "variable")]
        )
        self.token = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.variable = QLineEdit()
        self._fields = {
            "keyring": field(self.tr("Token"), self.token),
            "variable": field(self.tr("The variable's name"), self.variable),
        }
        self.build(
            row(field(self.tr("Address"), self.url), field(self.tr("Kind"), self.kind), even=True),
            row(field(self.tr("Keep the token in"), self.place), *self._fields.values(), even=True),
            action=self.tr("Sign in"),
            work=self._save,
            width=440,
        )
        self.place.currentIndexChanged.connect(self._show_place)
        self._show_place()

    def _show_place(self) -> None:
        for place, each in self._fields.items():
            each.setVisible(place == self.place.value)

    async def _save(self) -> None:
        in_keyring = self.place.value == "keyring"
        variable = "" if in_keyring else self.variable.text().strip().removeprefix("$")
        account = ForgeAccount.model_validate(
            {"url": self.url.text(), "kind": self.kind.value, "token_variable": variable}
        )
        await self._mirror.call(AddForge(account=account, token=self.token.text() * in_keyring))
