"""The doctor's report."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from golutra_py.client.doctor import diagnose
from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.appearance.theme import theme
from golutra_py.gui.language.wording import translate, worded
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.widgets.basics import STRETCH, boxed, button, clear_layout, column, copy_text, label, row
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.widgets.fields import scrolling
from golutra_py.protocol.findings import Finding


class DoctorDialog(FormDialog):
    def __init__(self, mirror: Mirror, parent: QWidget) -> None:
        far = translate("DoctorDialog", "Your set-up on {host}").format(host=mirror.host)
        super().__init__(mirror, parent, far if mirror.host else translate("DoctorDialog", "Your set-up"))
        self.findings: list[Finding] = []
        self._rows = column(label(self.tr("Checking…"), "muted"), spacing=8)
        self.copy_button = button(self.tr("Copy the report"), self._copy)
        self.copy_button.setEnabled(False)
        report = scrolling(column(self._rows, STRETCH), 380)
        report.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        report.setAccessibleName(self.windowTitle())
        self.build(report, extra=(self.copy_button,), width=620)
        self.run(self._examine)

    async def _examine(self) -> None:
        self.findings = await diagnose(self._mirror.link.client)
        clear_layout(self._rows)
        for finding in self.findings:
            self._rows.addWidget(self._entry(finding))
        self.copy_button.setEnabled(True)

    def _entry(self, finding: Finding) -> QWidget:
        colors = theme().colors
        name, color, word = {
            "ok": ("check", colors.success, self.tr("Fine")),
            "warning": ("info", colors.warning, self.tr("Warning")),
            "problem": ("alert", colors.danger, self.tr("Problem")),
        }[finding.verdict]
        mark = QLabel()
        mark.setPixmap(icon(name, color).pixmap(16))
        mark.setAccessibleName(word)
        subject = label(worded(finding.subject), "field")
        subject.setFixedWidth(120)
        text = worded(finding.detail)
        detail = label(text.replace("/", "\u200b/"), "muted", wrap=True)  # long paths wrap
        detail.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for each in (mark, subject, detail):
            each.setAlignment(Qt.AlignmentFlag.AlignTop)
        line = row(mark, subject, detail, grows=detail)
        return boxed(line)

    def _copy(self) -> None:
        copy_text("\n".join(f"{finding.verdict:8}{finding.subject}: {finding.detail}" for finding in self.findings))
