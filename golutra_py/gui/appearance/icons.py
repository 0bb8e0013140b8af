"""Vector icons from `resources/icons`, in any colour and at any scale."""

from functools import lru_cache

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QToolButton, QWidget

from golutra_py.gui.appearance.theme import theme
from golutra_py.protocol.locations import resource_dir

ICON_PX = 16


@lru_cache(maxsize=256)
def _renderer(name: str, color: str) -> QSvgRenderer:
    source = (resource_dir() / "icons" / f"{name}.svg").read_bytes()
    return QSvgRenderer(source.replace(b"currentColor", color.encode()))


def paint_icon(painter: QPainter, name: str, area: QRectF, color: QColor, size: float = ICON_PX) -> None:
    """Paint the icon in the middle of `area`."""
    corner_x, corner_y = round(area.center().x() - size / 2), round(area.center().y() - size / 2)
    _renderer(name, color.name()).render(painter, QRectF(corner_x, corner_y, size, size))


def icon(name: str, color: QColor | None = None, size: int = ICON_PX) -> QIcon:
    """Return an icon for a menu or a tab. It keeps its colour, so ask again when the theme changes."""
    result = QIcon()
    for scale in (1, 2, 3):
        pixmap = QPixmap(size * scale, size * scale)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            paint_icon(painter, name, QRectF(pixmap.rect()), color or theme().colors.text_muted, size * scale)
        result.addPixmap(pixmap)
    return result


class IconButton(QToolButton):
    """A flat square button that follows the theme. `label` is its tooltip and accessible name."""

    def __init__(self, name: str, label: str, parent: QWidget | None = None, *, size: int = 28) -> None:
        super().__init__(parent)
        self.filled = False  # in the accent colour while enabled
        self.urgent = False  # in the colour of what waits for the user
        self.setFixedSize(QSize(size, size))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.set_icon(name, label)

    def set_icon(self, name: str, label: str) -> None:
        self._name = name
        self.setToolTip(label)
        self.setAccessibleName(label)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colors = theme().colors
        fill, ink = QColor(Qt.GlobalColor.transparent), colors.text_muted
        if not self.isEnabled():
            ink = colors.border_strong
        elif self.filled:
            fill, ink = colors.accent_fill_hover if self.underMouse() else colors.accent_fill, colors.on_accent
        elif self.urgent:
            fill, ink = colors.warning_outline if self.underMouse() else colors.warning_tint, colors.warning
        elif self.isChecked() or self.isDown() or self.underMouse():
            fill, ink = colors.selected, colors.text_strong
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(colors.accent if self.hasFocus() else QColor(Qt.GlobalColor.transparent))
            painter.setBrush(fill)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)
            paint_icon(painter, self._name, QRectF(self.rect()), ink)
