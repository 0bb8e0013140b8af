"""The commands and the team tool, on a real engine with a shell member."""

import json
import subprocess
import sys

import psutil
import pytest

from golutra_py.protocol.changes import UndoTurn
from tests.changes.desk import GIT_ENV, files_in

ADDED = {"path": "new.txt", "status": "added", "added": 2, "removed": 0, "by": "agent"}


@pytest.fixture
def world(bare_world):
    subprocess.run(["git", "init", "-q"], cwd=bare_world.project, env=GIT_ENV, check=True)
    bare_world.add("sh", "shell")
    return bare_world


def reply_to(world, command):
    return world.json("send", "sh", command, "--wait")["replies"][0]


def test_changes_undo_redo_and_comments(world):
    reply = reply_to(world, "printf 'one\\ntwo\\n' > new.txt; echo $GOLUTRA_MEMBER_TOKEN")
    reply_id, token = str(reply["id"]), reply["text"].split("\n")[1]
    assert (reply["changes"], reply["undone"]) == ([ADDED], False)
    shown = world.json("changes", "--turn", reply_id)
    assert (shown["files"], shown["patch"].endswith("+one\n+two\n")) == ([ADDED], True)
    assert world.run("changes", "sh").stdout.startswith("added    new.txt  +2 -0\n\ndiff --git")
    told = json.loads(world.post("/v1/tools/read_changes", b'{"member": "sh"}', token=token)[1])
    assert told == shown | {
        "files": [ADDED | {"by": None}],
        "folder": str(world.project),
        "file_count": 1,
        "next_offset": None,
    }

    world.json("comment", "add", "sh", "new.txt:2", "Why two?")
    assert world.json("undo", reply_id) == {"files": ["new.txt"], "conflicts": [], "kept": []}
    assert (world.history("sh")[-1].undone, files_in(world.project)) == (True, {})
    assert world.json("redo", reply_id) == {"files": ["new.txt"], "conflicts": [], "kept": []}

    (world.project / "new.txt").write_text("zero\none\ntwo\n")
    assert world.run("comment", "list", "sh").stdout == "new.txt:3: Why two?\n"
    refused = world.run("undo", reply_id, "--json", check=False)
    assert (refused.returncode, json.loads(refused.stdout)) == (1, {"files": [], "conflicts": ["new.txt"], "kept": []})
    assert "not a member's reply" in world.run("undo", str(reply["reply_to"]), check=False).stderr


@pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")
def test_a_snapshot_that_cannot_be_written_costs_only_that_turns_record(world):
    reply_to(world, "true")
    engine = world.engine_process()
    engine.rlimit(psutil.RLIMIT_FSIZE, (4 * 2**20, psutil.RLIM_INFINITY))  # git inherits it, but not the running shell
    reply = reply_to(world, "head -c 6000000 /dev/urandom > noise; echo done")
    assert (reply["changes"], "done" in reply["text"], "no record" in reply["changes_notice"]) == (None, True, True)
    engine.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    assert reply_to(world, "printf 'one\\ntwo\\n' > new.txt")["changes"] == [ADDED]


@pytest.mark.full
def test_an_engine_that_is_killed_while_it_writes_an_undo_finishes_it(world):
    names = [f"{number:04}" for number in range(400)]
    for name in names:
        (world.project / name).write_text(f"old {name}\n")
    before, engine = files_in(world.project), world.engine_process()
    reply = reply_to(world, 'for name in ????; do echo "new $name" > $name; done')
    undoing = subprocess.Popen([*world.command, "undo", str(reply["id"])], env=world.env, cwd=world.project)
    while (world.project / names[0]).read_text().startswith("new"):
        assert undoing.poll() is None
    engine.kill()
    undoing.wait()
    world.until(lambda: world.json("history", "sh")[-1]["undone"])  # the command starts the next engine
    assert files_in(world.project) == before
    assert len(world.call(UndoTurn(message_id=reply["id"], redo=True)).files) == len(names)
