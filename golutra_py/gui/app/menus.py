"""The application's menus: a menu bar on macOS, and everywhere the menu at the top of the sidebar."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from golutra_py.gui.language.wording import translate
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import pop_up

_ROLES = {
    "settings": QAction.MenuRole.PreferencesRole,
    "about": QAction.MenuRole.AboutRole,
    "quit": QAction.MenuRole.QuitRole,
    "quit_and_stop": QAction.MenuRole.ApplicationSpecificRole,
}
_TEAM = (
    "add_member new_channel new_session new_task - interrupt stop_all - "
    "merge update_worktree workspace_commands sandbox - skills schedules - "
    "import_team export_team profiles usage budget"
)
_GO = (
    "switcher search needs_you digest overview board - next_conversation previous_conversation write answer - "
    "next_workspace previous_workspace"
)
_VIEW = "toggle_sidebar toggle_terminal - theme_system theme_dark theme_light"
_HELP = "doctor open_logs - about"


def _fill(menu: QMenu, actions: Actions, names: str) -> None:
    for name in names.split():
        if name == "-":
            menu.addSeparator()
        else:
            menu.addAction(actions[name])


def _add_submenus(parent: QMenu | QMenuBar, actions: Actions) -> None:
    for title, names in (
        (translate("Menus", "Team"), _TEAM),
        (translate("Menus", "Go"), _GO),
        (translate("Menus", "View"), _VIEW),
        (translate("Menus", "Help"), _HELP),
    ):
        _fill(parent.addMenu(title), actions, names)


def show_workspace_menu(actions: Actions, below: QWidget) -> None:
    menu = QMenu(below)
    _fill(menu, actions, "open_folder open_remote workspaces -")
    _add_submenus(menu, actions)
    _fill(menu, actions, "settings alerts pair_phone - quit quit_and_stop")
    pop_up(menu, below.mapToGlobal(below.rect().bottomLeft()))


def fill_menu_bar(bar: QMenuBar, actions: Actions) -> None:
    """Fill the macOS menu bar. Each action is given its role, which macOS would otherwise guess from its words."""
    for action in actions:
        action.setMenuRole(_ROLES.get(action.objectName(), QAction.MenuRole.NoRole))
    names = (
        "open_folder open_remote workspaces export_conversation - alerts pair_phone - "
        "close_window settings quit_and_stop quit"
    )
    _fill(bar.addMenu(translate("Menus", "File")), actions, names)
    _add_submenus(bar, actions)
