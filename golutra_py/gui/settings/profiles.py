"""Provider profiles: where a CLI gets its model from."""

from functools import partial

from pydantic import TypeAdapter, ValidationError
from PySide6.QtWidgets import QLineEdit, QWidget

from golutra_py.gui.appearance.icons import IconButton
from golutra_py.gui.appearance.theme import set_role
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, clear_layout, column, label, row
from golutra_py.gui.widgets.dialogs import FormDialog, confirm
from golutra_py.gui.widgets.fields import CheckBox, Select, field, scrolling
from golutra_py.gui.widgets.model_box import ModelBox
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import MIN_CONTEXT_SIZE, Profile
from golutra_py.protocol.requests import DeleteProfile, ListModels, SaveProfile


class ProfilesDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget) -> None:
        intro = translate(
            "ProfilesDialog", "A profile gives one member another endpoint, model and key, or another sign-in."
        )
        super().__init__(mirror, parent, translate("ProfilesDialog", "Provider profiles"), intro)
        self._rows = column(spacing=6)
        new = button(self.tr("New profile…"), partial(self._edit, None), "primary")
        self.build(scrolling(column(self._rows, STRETCH), 180), extra=(new,), width=460)
        mirror.profiles_changed.connect(self._refresh)
        self._refresh()
        mirror.spawn(mirror.load_profiles())

    def _refresh(self) -> None:
        clear_layout(self._rows)
        for profile in self._mirror.profiles:
            self._rows.addWidget(self._entry(profile))
        if not self._mirror.profiles:
            self._rows.addWidget(
                label(self.tr("None yet. Every member uses its CLI's own sign-in."), "vacant", wrap=True)
            )

    def _entry(self, profile: Profile) -> QWidget:
        facts = ElidedLabel("caption")
        cli, home = self._mirror.cli_title(profile.cli), self.tr("its own sign-in") if profile.own_home else ""
        facts.set_text(" · ".join(filter(None, [cli, home, profile.model, profile.endpoint])))
        edit = IconButton("edit", self.tr("Edit {name}").format(name=profile.name))
        edit.clicked.connect(lambda: self._edit(profile))
        delete = IconButton("trash", self.tr("Delete {name}").format(name=profile.name))
        delete.clicked.connect(lambda: self._delete(profile))
        entry = QWidget()
        set_role(entry, "card")
        words = column(label(profile.name, "field"), facts, spacing=1)
        entry.setLayout(row(words, edit, delete, spacing=2, margins=(12, 8, 8, 8)))
        return entry

    def _edit(self, profile: Profile | None) -> None:
        ProfileDialog(self._mirror, self, profile).open()

    def _delete(self, profile: Profile) -> None:
        mirror = self._mirror

        async def delete() -> None:
            await mirror.call(DeleteProfile(name=profile.name))
            await mirror.load_profiles()

        question = self.tr("Delete the profile {name}?").format(name=profile.name)
        consequence = self.tr("Its key is removed from the keyring too.")
        if profile.own_home:
            consequence += " " + self.tr("Its configuration folder stays, with the sign-in.")
        confirm(mirror, self, question, consequence, self.tr("Delete"), delete)


class ProfileDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget, profile: Profile | None) -> None:
        title = profile.name if profile else translate("ProfileDialog", "New profile")
        far = translate("ProfileDialog", "This profile and its key are kept on {host}.").format(host=mirror.host)
        super().__init__(mirror, parent, title, far if mirror.host else "")
        self._old = profile
        clis = [(cli.title, cli.name) for cli in mirror.clis if cli.takes_provider or cli.takes_home]
        self.cli = Select(clis, profile and profile.cli)
        self.preset = Select()
        self.name = QLineEdit()
        self.model = ModelBox(mirror, self._source_of_models, self.tr("Optional"))
        self.endpoint = QLineEdit(placeholderText="https://")
        self.context_size = QLineEdit()
        self.place = Select(
            [
                (self.tr("The system's keyring"), "keyring"),
                (self.tr("An environment variable"), "variable"),
                (self.tr("No key"), ""),
            ]
        )
        self.key = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.variable = QLineEdit()
        self._key_field = field(self.tr("Key"), self.key)
        self._variable_field = field(self.tr("The variable's name"), self.variable)
        self.own_home = CheckBox(self.tr("Sign in to another account, in a configuration of its own"))
        self.own_home.setChecked(bool(profile and profile.own_home))
        self.own_home.setToolTip(self.tr("The CLI starts with no settings there, and asks you to sign in."))
        self.build(
            row(field(self.tr("For"), self.cli), field(self.tr("Start from"), self.preset), even=True),
            field(self.tr("Name"), self.name),
            self.own_home,
            field(self.tr("Endpoint"), self.endpoint),
            row(field(self.tr("Keep the key in"), self.place), self._key_field, self._variable_field, even=True),
            row(
                field(self.tr("Model"), self.model), field(self.tr("Context, in tokens"), self.context_size), even=True
            ),
            self.model.note,
            action=self.tr("Save"),
            work=self._save,
            width=440,
        )
        self._on_cli_chosen()
        if profile:
            self._fill(profile)
            self.place.choose("variable" if profile.key_variable else "" if profile.is_keyless else "keyring")
            self.key.setPlaceholderText(self.tr("Unchanged") if profile.key_in_keyring else "")
            self.name.setEnabled(False)
            self.cli.setEnabled(False)
        self._show_place()
        self._show_context_size()
        self.model.changed.connect(self._show_context_size)
        self.endpoint.textChanged.connect(self.model.forget)
        self.cli.currentIndexChanged.connect(self.model.forget)
        self.cli.currentIndexChanged.connect(self._on_cli_chosen)
        self.preset.currentIndexChanged.connect(self._on_preset_chosen)
        self.place.currentIndexChanged.connect(self._show_place)

    def _presets(self) -> list[Profile]:
        return [preset for cli in self._mirror.clis if cli.name == self.cli.value for preset in cli.presets]

    def _on_cli_chosen(self) -> None:
        self.own_home.setEnabled(any(cli.takes_home for cli in self._mirror.clis if cli.name == self.cli.value))
        self.preset.set_options([(self.tr("Nothing"), ""), *((each.name, each.name) for each in self._presets())])

    def _on_preset_chosen(self) -> None:
        for preset in self._presets():
            if preset.name == self.preset.value:
                self._fill(preset)
                self.key.clear()  # it was typed for another provider
                self.place.choose("" if preset.is_keyless else self.place.value or "keyring")
                if preset.is_keyless:
                    self.model.ask(takes_only_one=True)

    def _fill(self, profile: Profile) -> None:
        self.name.setText((self._old or profile).name)
        self.model.setEditText(profile.model)
        self.endpoint.setText(profile.endpoint)
        self.context_size.setText(str(profile.context_size or ""))
        self.variable.setText(profile.key_variable)

    def _show_place(self) -> None:
        self._key_field.setVisible(self.place.value == "keyring")
        self._variable_field.setVisible(self.place.value == "variable")

    def _show_context_size(self) -> None:
        """Show the endpoint's figure, but not as the field's value: it is asked again at each start."""
        size = self.model.listed and self.model.listed.context_size
        known = self.tr("{count}, from the endpoint").format(count=f"{size or 0:,}")
        self.context_size.setPlaceholderText(known if size else self.tr("Optional"))

    def _source_of_models(self) -> ListModels:
        source = self._read().model_copy(update={"model": "", "context_size": None})
        return ListModels(cli=source.cli, profile=source, key=self._typed_key)

    @property
    def _typed_key(self) -> str:
        return self.key.text().strip() if self.place.value == "keyring" else ""

    async def _save(self) -> None:
        profile = self._read()
        if not self._old and profile.name.casefold() in (each.name.casefold() for each in self._mirror.profiles):
            raise RefusedError(self.tr("There already is a profile with that name."))
        await self._mirror.call(SaveProfile(profile=profile, key=self._typed_key, forget_key=not self.place.value))
        await self._mirror.load_profiles()

    def _read(self) -> Profile:
        keeps_key = self.place.value == "keyring" and self._old is not None and self._old.key_in_keyring
        try:
            size = self.context_size.text().replace(",", "").strip()
            return Profile(
                context_size=TypeAdapter(int).validate_python(size) if size else None,
                name=self.name.text().strip(),
                own_home=self.own_home.isEnabled() and self.own_home.isChecked(),
                cli=self.cli.value or "",
                endpoint=self.endpoint.text().strip(),
                model=self.model.name,
                key_variable=self.variable.text().strip().removeprefix("$") if self.place.value == "variable" else "",
                key_in_keyring=bool(self._typed_key) or keeps_key,
            )
        except ValidationError as error:
            if error.errors()[0]["loc"] in ((), ("context_size",)):
                problem = self.tr("The context is a number of at least {least} tokens.")
                raise RefusedError(problem.format(least=MIN_CONTEXT_SIZE)) from None
            if error.errors()[0]["loc"] == ("endpoint",):
                raise RefusedError(self.tr("The endpoint is an http or https address, with no key in it.")) from None
            raise RefusedError(self.tr("Give the variable's name, such as MY_API_KEY, and not the key.")) from None
