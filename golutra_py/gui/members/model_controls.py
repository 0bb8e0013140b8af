"""The controls for a member's model and its reasoning effort."""

from PySide6.QtCore import QObject

from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import row
from golutra_py.gui.widgets.fields import Select, field
from golutra_py.gui.widgets.model_box import ModelBox
from golutra_py.protocol.models import MemberSpec
from golutra_py.protocol.requests import ListModels


class ModelControls(QObject):
    """The efforts are those that the CLI has for the chosen model. The owner lays out `row` and the box's note."""

    def __init__(self, mirror: Mirror, spec: MemberSpec, parent: QObject) -> None:
        super().__init__(parent)
        self._mirror = mirror
        self._cli, self._profile = spec.cli, spec.profile
        self.box = ModelBox(mirror, self._source, self.tr("The CLI's own choice"))
        self.box.setEditText(spec.model)
        self.effort = Select([(spec.effort, spec.effort)])
        self._effort_field = field(self.tr("Effort"), self.effort)
        self._effort_field.setToolTip(self.tr("How hard the model reasons"))
        self.row = row(field(self.tr("Model"), self.box), self._effort_field)
        self.row.setStretch(0, 3)
        self.row.setStretch(1, 2)
        self.box.changed.connect(self._offer_efforts)

    @property
    def values(self) -> dict[str, str]:
        return {"model": self.box.name, "effort": self.effort.value or ""}

    def offer(self, cli: str, profile: str) -> None:
        """Offer what this CLI has with this profile."""
        if cli != self._cli:
            self.effort.choose("")
        if (cli, profile) != (self._cli, self._profile):
            self._cli, self._profile = cli, profile
            self.box.forget()
        self._offer_efforts()

    def choose(self, model: str, effort: str) -> None:
        self.effort.set_options([(effort, effort)])
        self.box.setEditText(model)
        self._offer_efforts()

    def _source(self) -> ListModels:
        return ListModels(cli=self._cli, profile=self._profile)

    def _offer_efforts(self) -> None:
        all_efforts = [effort for cli in self._mirror.clis if cli.name == self._cli for effort in cli.efforts]
        efforts = self.box.listed.efforts_among(all_efforts) if self.box.listed else all_efforts
        chosen = self.effort.value or ""
        kept = filter(None, dict.fromkeys([*efforts, chosen]))  # a list that arrives must not change the choice
        self.effort.set_options([(self.tr("Default"), ""), *((effort, effort) for effort in kept)], chosen)
        self._effort_field.setVisible(bool(all_efforts or chosen))
