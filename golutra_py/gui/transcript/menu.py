"""The menu of all that a message offers."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.transcript.canvas import Control
from golutra_py.gui.transcript.item import MessageAction
from golutra_py.gui.transcript.links import can_open
from golutra_py.gui.transcript.scroller import Placed
from golutra_py.gui.widgets.basics import copy_text, literal
from golutra_py.protocol.models import Message

_MOST_LINKS = 8
_MOST_CONTROLS = 20  # of more, only those in view are offered


def message_menu(
    view: QWidget,
    placed: Placed,
    *,
    selected_text: str,
    actions: list[MessageAction],
    links: list[str],
    open_link: Callable[[str, Message], None],
) -> QMenu:
    menu = QMenu(view)
    if selected_text:
        menu.addAction(translate("Transcript", "Copy"), lambda: copy_text(selected_text))
    own = placed.canvas.controls
    if len(own) > _MOST_CONTROLS:
        own = placed.canvas.controls_between(-placed.top, view.height() - placed.top)
    of_links = []
    for link in links[:_MOST_LINKS]:
        shown = view.fontMetrics().elidedText(link, Qt.TextElideMode.ElideRight, 320)
        if can_open(link):
            label = translate("Transcript", "Open {address}").format(address=shown)
            of_links.append(Control(label, partial(open_link, link, placed.message)))
        label = translate("Transcript", "Copy {address}").format(address=shown)
        of_links.append(Control(label, partial(copy_text, link)))
    for group in ([control for action in actions if (control := action(placed.message))], own, of_links):
        menu.addSeparator()
        for control in group:
            menu.addAction(literal(control.label), control.run)
    return menu
