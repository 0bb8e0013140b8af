"""Gives a window members who have used a model, without running an agent CLI."""

import sqlite3
import uuid
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta

from golutra_py.protocol.events import MemberChanged
from golutra_py.protocol.models import UsageLimit
from tests.gui.driving import member_named, until


def store_calls(world, name, calls):
    """Store calls. Each is days ago, input, output and cached tokens, the cost, and whether that is an estimate."""
    member_id = world.member(name).id
    with closing(sqlite3.connect(world.data / "chat.sqlite3")) as database, database:
        for days_ago, *figures in calls:
            at = datetime.combine(date.today() - timedelta(days=days_ago), time()).timestamp()
            row = member_id, uuid.uuid4().hex, at, *figures
            database.execute("INSERT INTO usage VALUES (?, ?, NULL, ?, 'm', ?, ?, ?, ?, ?)", row)


async def show_as_agent(window, name, **fields):
    """Tell the window that a shell member is an agent with these readings."""
    await until(lambda: member_named(window, name) and member_named(window, name).status == "online")
    shell = member_named(window, name)
    spec = shell.spec.model_copy(update={"cli": "claude"})
    member = shell.model_copy(update={"cli": spec.cli, "spec": spec, **fields})
    window.mirror.apply(MemberChanged(workspace_id=member.workspace_id, member=member))


def limit(name, used_percent, hours_left):
    return UsageLimit(name=name, used_percent=used_percent, resets_at=datetime.now(UTC) + timedelta(hours=hours_left))
