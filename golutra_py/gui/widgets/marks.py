"""What is going on in a workspace, in words."""

from golutra_py.gui.language.wording import translate
from golutra_py.gui.state.link import LinkState
from golutra_py.gui.state.machines import Listed
from golutra_py.gui.widgets.basics import short_path


def location_label(listed: Listed) -> str:
    host, path = listed.place
    return f"{host}:{path}" if host else short_path(path)


def trouble_label(listed: Listed) -> str:
    """Return why a far workspace's counts are not known, or nothing."""
    if listed.place.host is None:
        return ""
    return {
        LinkState.CONNECTING: translate("Marks", "Connecting…"),
        LinkState.LOST: translate("Marks", "Connecting…"),
        LinkState.STOPPED: translate("Marks", "Engine stopped"),
        LinkState.FAILED: translate("Marks", "Engine not started"),
        LinkState.UNREACHABLE: translate("Marks", "Unreachable"),
        LinkState.SIGN_IN: translate("Marks", "Sign-in needed"),
        LinkState.NOT_INSTALLED: translate("Marks", "Not installed"),
        LinkState.MISMATCH: translate("Marks", "Upgrade needed"),
    }.get(listed.state, "")


def marks_label(listed: Listed) -> str:
    """Return the counts that are not zero, as in "1 waiting for you · 3 unread"."""
    if listed.counts is None:
        return trouble_label(listed)
    counted = (
        (translate("Marks", "{count} waiting for you"), listed.counts.needs_you),
        (translate("Marks", "{count} working"), listed.counts.working),
        (translate("Marks", "{count} unread"), listed.counts.unread),
    )
    return " · ".join(text.format(count=count) for text, count in counted if count)
