"""`workspace list`, over this computer and others."""

import pytest

from golutra_py.client.far_workspaces import remember
from golutra_py.protocol.places import Place
from tests.rig.sshd import Sshd
from tests.rig.world import wait_for

NOT_KNOWN = {"unread": None, "working": None, "needs_you": None}


def row(world, host=None, **counts):
    return {"path": str(world.project), "host": host, "unread": 0, "working": 0, "needs_you": 0} | counts


def test_far_workspaces_are_listed_once_used_and_an_unreachable_one_has_no_counts(far, near):
    near.team()
    near.run("--workspace", far.place, "member", "add", "sh", "--cli", "shell")
    far.world.ask("sh", "true")
    wait_for(lambda: near.json("workspace", "list") == [row(near), row(far.world, "far", unread=1)])
    far.link.down()
    assert near.json("workspace", "list") == [row(near), row(far.world, "far", **NOT_KNOWN)]


@pytest.mark.full
def test_hosts_that_are_silent_or_want_a_password_hold_nothing_up(far, near, tmp_path):
    with Sshd(tmp_path / "locked", host="locked", sign_in="password") as locked:
        locked.introduce(near)
        entries = [{"host": each.host, "path": str(each.world.project)} for each in (far, locked)]
        for entry in entries:
            remember(Place(**entry))
        far.link.stall()
        assert near.json("workspace", "list") == [entry | NOT_KNOWN for entry in entries]
        assert "Failed password" not in locked.log
