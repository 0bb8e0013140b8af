import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.storage.database import Database
from golutra_py.storage.formats import MIGRATIONS
from tests.rig.world import World

FORMATS = Path(__file__).with_name("formats")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit or a mount namespace")


@linux_only
def test_a_full_disk_refuses_clearly_and_loses_no_reply(bare_world):
    world = bare_world
    world.add("sh", "shell")
    conversation_id = world.conversation("sh").id
    running = world.send("sh", "until [ -e go ]; do sleep 0.05; done; echo finished")
    queued = world.send("sh", "echo next >> typed")
    world.until(lambda: world.delivery(running).state == "delivered")
    engine = world.engine_process()
    engine.rlimit(psutil.RLIMIT_FSIZE, (1, psutil.RLIM_INFINITY))  # every write of the engine's now fails

    with pytest.raises(RefusedError, match="Is the disk full"):
        world.call(requests.SendMessage(conversation_id=conversation_id, text="echo refused"))
    (world.project / "go").touch()
    assert world.until_status("sh", "needs_you").detail.phrase is Phrase.CANNOT_SAVE
    assert not (world.project / "typed").exists()

    engine.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    world.settled(queued)
    assert "finished" in world.thread(running)[1].text
    assert (world.project / "typed").read_text() == "next\n"
    assert len(world.history("sh")) == 4


@linux_only
def test_a_read_only_folder_is_named(bare_world):
    bare_world.run("member", "list")
    bare_world.run("stop")
    mounted = ["unshare", "--map-root-user", "--mount", "sh", "-c", 'mount -o bind,ro "$0" "$0" && exec "$@"']
    command = [*mounted, bare_world.data, *bare_world.command, "send", "#general", "hello"]
    result = subprocess.run(command, env=bare_world.env, cwd=bare_world.project, capture_output=True, text=True)
    assert result.returncode == 1
    assert "Read-only file system" in result.stderr
    assert str(bare_world.data) in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("offset", [0, 3 * 4096], ids=["header", "page"])
def test_a_damaged_database_is_set_aside_unchanged(tmp_path, offset):
    path = tmp_path / "chat.sqlite3"
    Database(path).close()
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(b"\xde\xad" * 2048)
    damaged = path.read_bytes()
    with closing(Database(path)) as database:
        assert database.set_aside.read_bytes() == damaged
        assert database.all("SELECT * FROM messages") == []


def test_the_user_is_told_where_a_damaged_database_went(bare_world):
    bare_world.data.mkdir()
    (bare_world.data / "chat.sqlite3").write_text("not a database" * 100)
    (notice,) = bare_world.history("#general")
    sentence, path = notice.text_or_notice.split("\n")
    assert notice.notice == Phrase.DATABASE_SET_ASIDE.code(path)
    assert (sentence, Path(path).read_text()) == (Phrase.DATABASE_SET_ASIDE, "not a database" * 100)


def test_a_newer_database_is_refused_untouched(bare_world):
    bare_world.data.mkdir()
    path = bare_world.data / "chat.sqlite3"
    Database(path, (*MIGRATIONS, "CREATE TABLE later (x)")).close()
    before = path.read_bytes()
    assert "newer release" in bare_world.run("member", "list", check=False).stderr
    assert path.read_bytes() == before


def test_a_migration_follows_a_backup_and_is_all_or_nothing(tmp_path):
    path, first = tmp_path / "chat.sqlite3", "CREATE TABLE t (x); INSERT INTO t VALUES ('kept');"
    Database(path, (first,)).close()
    with pytest.raises(sqlite3.OperationalError):
        Database(path, (first, "DELETE FROM t; SELECT * FROM missing;"))
    with closing(Database(path, (first, "UPDATE t SET x = x || ' and migrated';"))) as database:
        assert database.one("SELECT x FROM t")[0] == "kept and migrated"
    with closing(Database(tmp_path / "chat.sqlite3.format-1", (first,))) as backup:
        assert backup.one("SELECT x FROM t")[0] == "kept"


def test_a_database_of_format_1_opens_whole(bare_world):
    world = bare_world
    world.data.mkdir()
    shutil.copy(FORMATS / "1.sqlite3", world.data / "chat.sqlite3")
    (workspace,) = (one for one in world.call(requests.ListWorkspaces()) if one.path == "/projects/example")
    team = world.call(requests.MoveWorkspace(workspace_id=workspace.id, path=str(world.project)))

    assert [(one.name, one.cli, one.spec.role, one.dnd) for one in team.members] == [
        ("ada", "claude", "You lead.", False),
        ("小明", "claude", "", True),
    ]
    plans = team.conversation_named("#plans")
    assert (plans.pinned, plans.lead_id, plans.draft) == (True, team.members[0].id, "half a thought")
    messages = world.history("#plans")
    assert [(one.author, one.text, [(d.member, d.state) for d in one.deliveries]) for one in messages] == [
        ("ann", "please plan", [("ada", "answered")]),
        ("ada", "@小明 检查一下", [("小明", "answered")]),
        ("小明", "没有问题", [("ada", "answered")]),
        ("ada", "All **done**.", []),
    ]
    assert [step.text for step in messages[1].steps] == ["Looking.", "echo hi"]
    assert [hit.id for hit in world.call(requests.SearchMessages(workspace_id=workspace.id, query="问题"))] == [
        messages[2].id
    ]
    assert [profile.key_variable for profile in world.call(requests.ListProfiles())] == ["WORK_KEY"]


@pytest.mark.slow
def test_a_workspace_that_was_moved_keeps_its_chat(tmp_path):
    with World(tmp_path / "含 空格", agents=False, project="我的 项目") as world:
        world.add("sh", "shell")
        assert "我的 项目" in world.ask("sh", "pwd").text
        world.control("sh", "stop")
        moved = world.project.rename(world.project.with_name("elsewhere"))

        delivery = world.settled(world.send("sh", "pwd"))[0].deliveries[0]
        assert delivery.state == "failed"
        assert "我的 项目 does not exist" in str(delivery.reason)
        workspace = world.team().workspace
        assert not workspace.exists
        world.call(requests.MoveWorkspace(workspace_id=workspace.id, path=str(moved)))
        world.project = moved
        assert "elsewhere" in world.ask("sh", "pwd").text
        assert len(world.history("sh")) == 5


def test_every_file_is_private(world):
    world.add("ada", "codex")
    world.add("sh", "shell")
    world.ask("ada", "hello")
    world.call(requests.SaveSettings(settings=world.call(requests.GetSettings())))
    world.post("/v1/tools/spawn_session", b"{}")
    by_git = set(world.data.glob("snapshots/*/*/**/*")) | set(world.data.glob("snapshots/*/*"))  # in a private folder
    paths = [world.data, *set(world.data.rglob("*")) - by_git]
    assert [str(path) for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []


def test_settings_saved_on_windows_count_and_a_mistake_is_named(bare_world):
    bare_world.data.mkdir()
    settings = bare_world.data / "settings.toml"
    settings.write_text('\nDisplay_Name = "安娜"\n\n', "utf-8-sig", newline="\r\n")
    assert bare_world.send("#general", "hi").author == "安娜"
    settings.write_text("\r\ndisplay_name = “Ann”", "utf-8")
    with pytest.raises(RefusedError, match=r"line 2, column 16\): left double quotation mark"):
        bare_world.add("sh", "shell")
    settings.write_text("scrollback_lines = 5")
    with pytest.raises(RefusedError, match=r"settings\.toml: scrollback_lines"):
        bare_world.add("sh", "shell")
    assert bare_world.send("#general", "chat goes on").author == "安娜"
