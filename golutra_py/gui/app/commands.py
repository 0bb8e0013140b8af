"""Adds the window's commands to the action registry, one function for each group."""

import sys
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QActionGroup, QDesktopServices
from PySide6.QtWidgets import QWidget

from golutra_py import __version__
from golutra_py.gui.app.leaving import Leaving
from golutra_py.gui.app.restart_offer import RestartOffer
from golutra_py.gui.app.work_area import WorkArea
from golutra_py.gui.appearance.theme import Mode, theme
from golutra_py.gui.chat.menu import ConversationCommands
from golutra_py.gui.chat.pane import ChatPane
from golutra_py.gui.finding.offers import Finding
from golutra_py.gui.language.wording import translate
from golutra_py.gui.members.menu import MemberCommands
from golutra_py.gui.members.ready_teams import ready_teams
from golutra_py.gui.members.team_commands import TeamCommands
from golutra_py.gui.merging.commands import MergeCommands
from golutra_py.gui.sidebar.conversations import ConversationList
from golutra_py.gui.sidebar.sessions import SessionCommands
from golutra_py.gui.state.absence import since_last_absence
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.machines import Machines
from golutra_py.gui.state.mirror import Mirror
from golutra_py.gui.state.preferences import Preferences
from golutra_py.gui.widgets.actions import Actions
from golutra_py.gui.widgets.basics import copy_text, label
from golutra_py.gui.widgets.dialogs import FormDialog
from golutra_py.gui.workspaces.menu import WorkspaceMenu
from golutra_py.protocol.attention import MarkAllRead
from golutra_py.protocol.locations import log_dir
from golutra_py.protocol.models import Member

MAC = sys.platform == "darwin"


def enable_only_in_a_workspace(actions: list[QAction], mirror: Mirror) -> None:
    def enable() -> None:
        for action in actions:
            action.setEnabled(mirror.workspace is not None)

    mirror.synced.connect(enable)
    enable()


def add_search(actions: Actions, finding: Finding) -> None:
    actions.add("search", translate("Commands", "Search messages…"), finding.search, "Ctrl+F")


def add_creating(
    actions: Actions, members: MemberCommands, chats: ConversationCommands, sessions: SessionCommands, chat: ChatPane
) -> None:
    actions.add("add_member", translate("Commands", "Add member…"), members.show_dialog, "Ctrl+N")
    actions.add("new_channel", translate("Commands", "New channel…"), chats.create_channel, "Ctrl+Shift+N")
    actions.add(
        "new_session", translate("Commands", "New shell session"), lambda: sessions.create(chat.member), "Ctrl+Shift+T"
    )


def add_ready_teams(actions: Actions, teams: TeamCommands) -> None:
    for team in ready_teams():
        text = translate("Commands", "Add a ready team: {title}…").format(title=team.title)
        actions.add(f"team_{team.kind}", text, partial(teams.show_dialog, team))


def add_for_what_is_shown(
    actions: Actions, chat: ChatPane, members: MemberCommands, sessions: SessionCommands, work_area: WorkArea
) -> None:
    """Add the commands for the open chat's agent and for the session in front."""
    actions.add("sleep", translate("Commands", "Let this member sleep"), lambda: members.sleep(chat.member))
    text = translate("Commands", "Rename the shell session…")
    actions.add("rename_session", text, lambda: sessions.rename(work_area.shown_session))


def add_for_folder(actions: Actions, mirror: Mirror, chat: ChatPane, members: MemberCommands) -> None:
    """Add the commands for the folder of the open chat's member."""

    def add(name: str, text: str, run: Callable[[Member], object], keys: str = "") -> QAction:
        return actions.add(name, text, lambda: chat.member and run(chat.member), keys)

    def enable() -> None:
        for action in added:
            action.setEnabled(chat.member is not None)
        actions["app_output"].setEnabled(bool(chat.member and chat.member.app_runs))
        actions["open_app"].setEnabled(bool(chat.member and chat.member.ports))

    added = (
        add("run_app", translate("Commands", "Run or stop this member's app"), members.apps.toggle, "F5"),
        add("app_output", translate("Commands", "Show the output of this member's app"), members.apps.watch),
        add(
            "open_app",
            translate("Commands", "Open this member's app in the browser"),
            lambda member: mirror.open_in_browser(member.ports[0].url, member),
        ),
        add(
            "open_in_editor",
            translate("Commands", "Open this member's folder in the editor"),
            lambda member: mirror.open_in_editor(member.folder),
        ),
        add(
            "copy_path",
            translate("Commands", "Copy the path of this member's folder"),
            lambda member: copy_text(member.folder),
        ),
    )
    for signal in (mirror.team_changed, chat.conversation_shown):
        signal.connect(enable)
    enable()


def add_reach(actions: Actions, mirror: Mirror, chat: ChatPane, members: MemberCommands) -> None:
    def enable() -> None:
        action.setEnabled(bool(chat.member and chat.member.sandbox))

    text = translate("Commands", "Show what this member can reach from its sandbox…")
    action = actions.add("reach", text, lambda: members.show_reach(chat.member))
    for signal in (mirror.team_changed, chat.conversation_shown):
        signal.connect(enable)
    enable()


def add_carrying_on(actions: Actions, mirror: Mirror, chat: ChatPane) -> None:
    """Add the commands for the last message of the open conversation that each fits."""

    def run(name: str) -> None:
        if offer := chat.carrying_on.offers().get(name):
            offer()

    def enable() -> None:
        offers = chat.carrying_on.offers()
        for name in texts:
            actions[name].setEnabled(name in offers)

    texts = {
        "resend": translate("Commands", "Edit and resend your last message…"),
        "fork": translate("Commands", "Fork from the last reply…"),
        "show_folded": translate("Commands", "Show the folded messages…"),
        "bring_back": translate("Commands", "Bring back the folded messages…"),
        "continue_with": translate("Commands", "Continue with another account…"),
    }
    for name, text in texts.items():
        actions.add(name, text, partial(run, name))
    for signal in (mirror.team_changed, chat.transcript.history.changed, chat.transcript.history.reloaded):
        signal.connect(enable)
    enable()


def add_turn_control(
    actions: Actions, mirror: Mirror, chat: ChatPane, members: MemberCommands, workspaces: WorkspaceMenu
) -> None:
    def interrupt() -> None:
        for member in mirror.busy_in(chat.conversation):
            members.control(member, "interrupt")

    actions.add("interrupt", translate("Commands", "Stop the current turn"), interrupt, "Ctrl+.")
    actions.add("send_now", translate("Commands", "Send the queued message now"), chat.send_queued_now)
    actions.add("stop_all", translate("Commands", "Stop all turns and queues"), workspaces.stop_all, "Ctrl+Shift+X")


def add_terminal(actions: Actions, work_area: WorkArea) -> None:
    # macOS keeps Command+` for switching windows; Meta is its Control key.
    actions.add(
        "toggle_terminal",
        translate("Commands", "Show or hide the terminal"),
        work_area.toggle_terminal,
        "Meta+`" if MAC else "Ctrl+`",
    )


def add_sidebar(actions: Actions, toggle: Callable[[], None]) -> None:
    actions.add("toggle_sidebar", translate("Commands", "Show or hide the sidebar"), toggle, "Ctrl+B")


def add_conversation(
    actions: Actions, chat: ChatPane, conversations: ConversationList, chats: ConversationCommands
) -> None:
    def export() -> None:
        if chat.conversation:
            chats.export(chat.conversation)

    def answer() -> None:
        if chat.question.isVisible():
            chat.focus_question()
        else:
            actions["needs_you"].trigger()

    actions.add(
        "next_conversation", translate("Commands", "Next conversation"), lambda: conversations.step(1), "Alt+Down"
    )
    actions.add(
        "previous_conversation",
        translate("Commands", "Previous conversation"),
        lambda: conversations.step(-1),
        "Alt+Up",
    )
    actions.add("write", translate("Commands", "Write a message"), chat.focus_composer, "Ctrl+L")
    take_back = chat.composer.waiting.take_back_last
    actions.add("take_back", translate("Commands", "Take back the waiting message"), take_back)
    actions.add("answer", translate("Commands", "Go to the question"), answer, "Ctrl+J")
    actions.add(
        "send_command",
        translate("Commands", "Send as the CLI's own command"),
        chat.composer.send_command,
        "Ctrl+Shift+Return",
    )
    actions.add("conversation_menu", translate("Commands", "Conversation menu"), chat.header.show_menu, "Ctrl+Shift+M")
    actions.add("export_conversation", translate("Commands", "Export the conversation as Markdown…"), export)


def add_usage(actions: Actions, mirror: Mirror, chat: ChatPane, parent: QWidget) -> None:
    def show_usage() -> None:
        from golutra_py.gui.usage.page import UsagePage

        UsagePage(mirror, parent).open()

    def show_budget() -> None:
        from golutra_py.gui.usage.budget import BudgetDialog

        BudgetDialog(mirror, parent).open()

    actions.add("usage", translate("Commands", "Usage…"), show_usage)
    actions.add("budget", translate("Commands", "Budget of the workspace…"), show_budget)
    actions.add(
        "change_model", translate("Commands", "Change the model or approvals…"), chat.header.gauges.change_settings
    )


def add_skills_and_schedules(actions: Actions, mirror: Mirror, parent: QWidget) -> None:
    def show_skills() -> None:
        from golutra_py.gui.skills.page import SkillsPage

        SkillsPage(mirror, parent).open()

    def show_schedules() -> None:
        from golutra_py.gui.schedules.page import SchedulesPage

        if mirror.workspace:
            SchedulesPage(mirror, parent, mirror.workspace.id).open()

    actions.add("skills", translate("Commands", "Skills…"), show_skills)
    actions.add("schedules", translate("Commands", "Schedules…"), show_schedules)


def add_team_file(actions: Actions, workspaces: WorkspaceMenu, merges: MergeCommands) -> None:
    actions.add(
        "workspace_commands",
        translate("Commands", "Workspace commands: set-up, check and run…"),
        merges.edit_workspace_commands,
    )
    actions.add("sandbox", translate("Commands", "Sandbox and allowed paths…"), merges.edit_sandbox)
    actions.add("export_team", translate("Commands", "Export the team…"), workspaces.export_team)
    actions.add("import_team", translate("Commands", "Import a team…"), workspaces.import_team)


def add_going(
    actions: Actions,
    finding: Finding,
    workspaces: WorkspaceMenu,
    show_waiting: Callable[[], None],
    show_menu: Callable[[], None],
) -> None:
    actions.add("switcher", translate("Commands", "Go to…"), finding.switch, "Ctrl+K")
    actions.add("needs_you", translate("Commands", "Needs you…"), show_waiting, "Ctrl+Shift+J")
    actions.add("workspace_menu", translate("Commands", "Workspace menu"), show_menu, "F10")
    actions.add("open_folder", translate("Commands", "Open folder…"), workspaces.pick_folder, "Ctrl+O")
    actions.add("open_remote", translate("Commands", "Open on another machine…"), workspaces.pick_host)
    actions.add("workspaces", translate("Commands", "Switch workspace…"), finding.switch_workspace, "Ctrl+Shift+O")


def add_switching(actions: Actions, workspaces: WorkspaceMenu) -> None:
    control = "Meta" if MAC else "Ctrl"  # macOS keeps Command+Tab for switching applications
    actions.add(
        "next_workspace", translate("Commands", "Next workspace"), partial(workspaces.step, 1), f"{control}+Tab"
    )
    actions.add(
        "previous_workspace",
        translate("Commands", "Previous workspace"),
        partial(workspaces.step, -1),
        f"{control}+Shift+Tab",
    )
    for number in range(1, 10):
        text = translate("Commands", "Go to workspace {number}").format(number=number)
        actions.add(f"workspace_number_{number}", text, partial(workspaces.open_number, number), f"Ctrl+{number}")


def add_rail(actions: Actions, mirror: Mirror, machines: Machines) -> None:
    """Add what a tile's menu offers, for the workspace on show."""

    def forget() -> None:
        if machines.place:
            machines.forget(machines.place)

    def enable() -> None:
        reconnecting.setEnabled(mirror.host is not None and mirror.link.state is not LinkState.UP)
        forgetting.setEnabled(bool(mirror.wanted_place or mirror.place))

    reconnecting = actions.add("reconnect", translate("Commands", "Reconnect"), mirror.link.connect_now)
    forgetting = actions.add("forget_workspace", translate("Commands", "Take this workspace off the list"), forget)
    for signal in (mirror.link.changed, mirror.opening, mirror.synced):
        signal.connect(enable)
    enable()


def add_restart(actions: Actions, offer: RestartOffer) -> None:
    action = actions.add("restart_engine", translate("Commands", "Restart the engine in this version"), offer.restart)
    offer.changed.connect(lambda: action.setEnabled(offer.is_due))
    action.setEnabled(offer.is_due)


def add_overview(actions: Actions, machines: Machines, parent: QWidget) -> None:
    def show_overview() -> None:
        from golutra_py.gui.overview.page import OverviewPage

        OverviewPage(machines, parent).open()

    actions.add("overview", translate("Commands", "All members…"), show_overview, "Ctrl+Shift+P")


def add_away(actions: Actions, mirror: Mirror, machines: Machines, preferences: Preferences, parent: QWidget) -> None:
    def show_digest() -> None:
        from golutra_py.gui.overview.digest import DigestPage

        DigestPage(machines, parent, since_last_absence(preferences)).open()

    def mark_all_read() -> None:
        for each in machines.connected():
            each.request(MarkAllRead())

    def show_alerts() -> None:
        from golutra_py.gui.settings.alerts import AlertsDialog

        AlertsDialog(mirror, parent).open()

    def show_pairing() -> None:
        from golutra_py.gui.settings.phone import PhoneDialog

        PhoneDialog(mirror, parent).open()

    actions.add("digest", translate("Commands", "Since you left…"), show_digest)
    actions.add("mark_all_read", translate("Commands", "Mark all read"), mark_all_read)
    actions.add("alerts", translate("Commands", "Alerts…"), show_alerts)
    actions.add("pair_phone", translate("Commands", "Pair a phone…"), show_pairing)


def add_dialogs(
    actions: Actions, mirror: Mirror, parent: QWidget, show_settings: Callable[[], Coroutine[Any, Any, None]]
) -> None:
    def show_profiles() -> None:
        from golutra_py.gui.settings.profiles import ProfilesDialog

        ProfilesDialog(mirror, parent).open()

    def show_forges() -> None:
        from golutra_py.gui.settings.forges import ForgesDialog

        ForgesDialog(mirror, parent).open()

    def show_doctor() -> None:
        from golutra_py.gui.doctor.dialog import DoctorDialog

        DoctorDialog(mirror, parent).open()

    def show_about() -> None:
        purpose = translate("Commands", "Chat with a team of coding agents that run in real terminals.")
        dialog = FormDialog(mirror, parent, f"golutra-py {__version__}", purpose)
        licences = translate("Commands", "Uses Qt for Python and pyte under the LGPL 3.")
        dialog.build(label(licences, "caption", wrap=True))
        dialog.open()

    def open_logs() -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(log_dir()))

    actions.add("settings", translate("Commands", "Settings…"), lambda: mirror.spawn(show_settings()), "Ctrl+,")
    actions.add("profiles", translate("Commands", "Provider profiles…"), show_profiles)
    actions.add("forges", translate("Commands", "Forges…"), show_forges)
    actions.add("doctor", translate("Commands", "Check the set-up (doctor)…"), show_doctor)
    actions.add("open_logs", translate("Commands", "Open the log folder"), open_logs)
    actions.add("about", translate("Commands", "About golutra-py"), show_about)


def add_leaving(actions: Actions, leaving: Leaving) -> None:
    actions.add("close_window", translate("Commands", "Close the window"), leaving.close, "Ctrl+W" if MAC else "")
    actions.add("quit", translate("Commands", "Quit, keep members running"), leaving.quit, "Ctrl+Q")
    actions.add("quit_and_stop", leaving.stop_label, leaving.quit_and_stop)


def add_themes(actions: Actions, preferences: Preferences) -> None:
    def choose(mode: Mode) -> None:
        preferences.set("theme", mode)
        theme().set_mode(mode)

    modes: dict[Mode, str] = {
        "system": translate("Commands", "System theme"),
        "dark": translate("Commands", "Dark theme"),
        "light": translate("Commands", "Light theme"),
    }
    group = QActionGroup(actions)
    for mode, text in modes.items():
        action = group.addAction(actions.add(f"theme_{mode}", text, partial(choose, mode)))
        action.setCheckable(True)
        action.setChecked(mode == theme().mode)
