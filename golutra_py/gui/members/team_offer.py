"""The ready teams, as cards to choose from."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton, QWidget

from golutra_py.gui.appearance.icons import icon
from golutra_py.gui.members.ready_teams import ReadyTeam, ready_teams
from golutra_py.gui.widgets.basics import ElidedLabel, button, column, row

_CARD_HEIGHT = 54
_ICON_PX = 18


class TeamOffer(QWidget):
    def __init__(self, on_chosen: Callable[[ReadyTeam], object]) -> None:
        super().__init__()
        self.cards = {team.kind: _card(team, partial(on_chosen, team)) for team in ready_teams()}
        self.setLayout(column(*self.cards.values(), spacing=6))


def _card(team: ReadyTeam, on_click: Callable[[], object]) -> QPushButton:
    card = button("", on_click)
    card.setAccessibleName(team.title)
    card.setAccessibleDescription(team.summary)
    card.setFixedHeight(_CARD_HEIGHT)
    sign, title, summary = QLabel(), ElidedLabel("field"), ElidedLabel("caption")
    sign.setPixmap(icon(team.icon, size=_ICON_PX).pixmap(_ICON_PX))
    title.set_text(team.title)
    summary.set_text(team.summary)
    for part in (sign, title, summary):
        part.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    layout = row(sign, column(title, summary, spacing=1), spacing=12, margins=(14, 8, 14, 8))
    layout.setStretch(1, 1)
    card.setLayout(layout)
    return card
