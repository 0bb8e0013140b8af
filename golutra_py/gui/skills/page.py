"""The skills page: lists, previews, adds and removes them."""

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from golutra_py.gui.chat.viewer.source import SourceView
from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.threads import in_thread
from golutra_py.gui.transcript.highlight import highlight
from golutra_py.gui.widgets.basics import STRETCH, ElidedLabel, button, column, row
from golutra_py.gui.widgets.dialogs import confirm
from golutra_py.gui.widgets.file_dialogs import choose_engine_folder
from golutra_py.gui.widgets.list_page import ListPage
from golutra_py.protocol.errors import NotFoundError
from golutra_py.protocol.events import Event, SkillsChanged
from golutra_py.protocol.skills import AddSkill, ListSkills, ReadSkill, RemoveSkill

_PREVIEW_CHARS = 30_000  # laying out more would stall the window


class SkillsPage(ListPage):
    """The preview is the source, since rendered Markdown would hide words that the members read."""

    def __init__(self, mirror: Mirror, parent: QWidget) -> None:
        intro = translate("SkillsPage", "Every member has these, in every workspace, whichever CLI it runs.")
        super().__init__(mirror, parent, translate("SkillsPage", "Skills"), intro)
        self.name = ElidedLabel("title")
        self.preview = SourceView()
        self.preview.setAccessibleName(self.tr("The skill's instructions"))
        self.preview.setLineWrapMode(QPlainTextEdit.LineWrapMode.WidgetWidth)
        self.files = ElidedLabel("caption")
        detail = column(
            row(self.name, STRETCH, button(self.tr("Remove…"), self._remove)),
            self.preview,
            self.files,
            grows=self.preview,
        )
        self.build_page(detail, button(self.tr("Add a skill…"), self._pick_folder, "primary"))
        mirror.heard.connect(self._on_event)

    async def load(self, choose: str = "") -> None:
        descriptions = {skill.name: skill.description for skill in await self._mirror.call(ListSkills())}
        empty = self.tr("No skills yet. A skill is a folder with a SKILL.md that tells an agent how to do one job.")
        self.show_entries(descriptions, empty, choose)

    def show_chosen(self) -> None:
        if name := self.chosen:
            self.name.set_text(name)
            self.files.set_text("")
            self.preview.show_text("", None)
            self.run(lambda: self._load_preview(name))

    async def _load_preview(self, name: str) -> None:
        try:
            content = await self._mirror.call(ReadSkill(name=name))
        except NotFoundError:  # it was removed meanwhile, which the list is about to show
            return
        text = content.text[:_PREVIEW_CHARS]
        if text != content.text:
            text += "\n\n" + self.tr("The rest is too long to show here.")
        colors = await in_thread(highlight, text, "markdown")
        if name == self.chosen:
            self.preview.show_text(text, None)
            self.preview.set_colors(colors)
            others = self.tr("Other files: {names}").format(names=", ".join(content.files))
            self.files.set_text(others if content.files else self.tr("It has no other files."))

    def _on_event(self, event: Event) -> None:
        if isinstance(event, SkillsChanged):
            self.reload()

    def _pick_folder(self) -> None:
        async def add(folder: str) -> None:
            await self.load(choose=(await self._mirror.call(AddSkill(folder=folder))).name)

        start = self._mirror.workspace.path if self._mirror.workspace else "~"
        title = self.tr("Choose a folder with a SKILL.md")
        choose_engine_folder(self._mirror, self, title, start, lambda folder: self.run(lambda: add(folder)))

    def _remove(self) -> None:
        request = RemoveSkill(name=self.chosen)
        question = self.tr("Remove the skill {name}?").format(name=request.name)
        consequence = self.tr("Every member loses it. The folder that it was copied from stays.")
        confirm(self._mirror, self, question, consequence, self.tr("Remove"), lambda: self._mirror.call(request))
