"""What a turn's record of changes holds, and that taking it holds nobody up."""

import asyncio
import shutil
import time

import pytest

from golutra_py.agents.observations import JobStarted
from golutra_py.agents.reports import Began, RunnerState
from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.events import FolderChanged
from golutra_py.protocol.locations import data_dir
from golutra_py.protocol.models import BackgroundJob
from golutra_py.protocol.phrases import Phrase
from golutra_py.vcs import index_updates, object_store, snapshots
from golutra_py.vcs.traits import Traits
from golutra_py.work.changes import watch
from tests.changes.desk import files_in, summary
from tests.rig.scripted_runner import BUSY, READY

pytestmark = pytest.mark.slow


@pytest.fixture
def gate(monkeypatch):
    """An event that every snapshot waits for. It starts open."""
    gate, take = asyncio.Event(), snapshots.Snapshots._take

    async def gated(*arguments):
        await gate.wait()
        return await take(*arguments)

    gate.set()
    monkeypatch.setattr(snapshots.Snapshots, "_take", gated)
    return gate


async def test_a_turn_shows_its_own_changes_and_the_repository_gains_nothing(repo):
    repo.write({"src/b.txt": "the user's\n", ".gitignore": "logs/\n"})
    repository = files_in(repo.project / ".git")
    first = await repo.turn({"a.txt": repo.numbered(31, l2="two"), "new.txt": "1\n2\n", "logs/x": "ignored"})
    second = await repo.turn({"new.txt": None, "moved/a.txt": repo.read("a.txt"), "a.txt": None})
    assert summary(first.changes) == [("a.txt", "modified", 2, 1), ("new.txt", "added", 2, 0)]
    assert summary(second.changes) == [("moved/a.txt", "renamed", 0, 0), ("new.txt", "deleted", 0, 2)]
    assert (await repo.turn({})).changes == []
    assert "-line 2\n+two\n" in (await repo.changes(first, with_patch=True)).patch
    await repo.changes(with_patch=True)
    await repo.undo(second)
    assert files_in(repo.project / ".git") == repository
    assert any(isinstance(event, FolderChanged) and event.member_id == 1 for event in repo.office.events)


async def test_the_first_snapshot_copies_no_committed_content(repo):
    await repo.turn({})
    (store,) = (data_dir() / "snapshots").glob("*/*")
    stored = repo.git(
        f"--git-dir={store}", "cat-file", "--batch-all-objects", "--batch-check=%(objecttype) %(objectsize)"
    )
    assert sorted(stored.splitlines()) == ["blob 0", f"blob {len(Traits(folders={'src': 0o755}).as_json())}"]


async def test_a_file_that_is_tracked_although_ignored_counts(repo):
    repo.write({".gitignore": "*.lock\n", "deps.lock": "1\n"})
    repo.git("add", "-f", "deps.lock")
    assert summary((await repo.turn({"deps.lock": "2\n"})).changes) == [("deps.lock", "modified", 1, 1)]


async def test_a_file_that_only_stops_being_ignored_is_not_the_turns_and_survives_its_undo(repo):
    repo.write({".gitignore": ".env\nsecrets/\n", ".env": "KEY=1\n", "secrets/key": "2\n"})
    reply = await repo.turn({".gitignore": "*.pyc\n", "new.txt": "new\n"})
    assert [one.path for one in reply.changes] == [".gitignore", "new.txt"]
    await repo.undo(reply)
    assert (repo.read(".env"), repo.read("secrets/key")) == ("KEY=1\n", "2\n")


async def test_a_workspace_in_a_subfolder_has_paths_from_its_own_root(desk):
    desk.write({".gitignore": "logs\n/data\n", "outside.txt": "1\n"}, desk.project.parent)
    desk.commit({"project/a.txt": "1\n"}, desk.project.parent)
    await desk.add("ada")
    reply = await desk.turn({"a.txt": "2\n", "sub/b.txt": "b\n", "logs/x": "", "../outside.txt": "2\n"})
    expected = [("a.txt", "modified", 1, 1), ("sub/b.txt", "added", 1, 0)]
    assert summary(reply.changes) == summary((await desk.changes()).files) == expected
    await desk.revert(await desk.file("a.txt"))
    assert (await desk.undo(reply)).files == ["sub/b.txt"]
    assert desk.files() == {"a.txt": (b"1\n", False), "logs/x": (b"", False)}


async def test_a_folder_that_is_no_repository_works_within_its_limit(desk, monkeypatch):
    monkeypatch.setattr(index_updates, "UNTRACKED_FILES", 3)
    await desk.add("ada")
    reply = await desk.turn({"a.txt": "1\n"})
    await desk.turn({"b.txt": "2\n"})
    assert [one.path for one in (await desk.changes()).files] == ["a.txt", "b.txt"]
    assert (await desk.undo(reply)).files == ["a.txt"]
    assert list(desk.files()) == ["b.txt"]
    reply = await desk.turn({"c.txt": "3\n", **{f"app/modules/{name}/index": "" for name in "wxyz"}})
    assert [(one.path, one.too_large) for one in (await desk.changes(reply)).files] == [
        ("app/modules", True),
        ("c.txt", False),
    ]
    assert (await desk.undo(reply)).files == ["c.txt"]
    reply = await desk.turn(dict.fromkeys("wxyz", ""))
    assert (reply.text, reply.changes, reply.changes_notice.detail.name) == ("Done.", None, "folder_too_large")
    with pytest.raises(RefusedError, match="no record of changes"):
        await desk.undo(reply)


@pytest.mark.parametrize("autocrlf", ["false", "true"])
@pytest.mark.parametrize("command", ["pull --no-rebase --no-edit . other", "pull --rebase . other", "checkout other"])
async def test_a_pull_or_a_change_of_branch_is_not_the_agents_work(repo, command, autocrlf):
    repo.git("config", "core.autocrlf", autocrlf)
    repo.git("checkout", "-b", "other")
    repo.commit({"a.txt": repo.numbered(30, l1="theirs"), "theirs.txt": "1\n", "src/b.txt": None})
    repo.git("checkout", "main")
    repo.write({"a.txt": None})
    repo.git("checkout", "a.txt")

    def work():
        if command.startswith("pull"):
            repo.commit({"own.txt": "own\n"})
        repo.git(*command.split())
        repo.write({"own.txt": "own\n", "a.txt": repo.read("a.txt").replace("line 20", "mine")})

    reply = await repo.turn(work)
    assert summary(reply.changes) == [("a.txt", "modified", 1, 1), ("own.txt", "added", 1, 0)]
    await repo.undo(reply)
    assert sorted(repo.files()) == ["a.txt", "theirs.txt"]
    assert repo.read("a.txt") == repo.numbered(30, l1="theirs").replace("\n", "\r\n" if autocrlf == "true" else "\n")


async def test_what_the_agent_commits_on_a_new_branch_is_its_work(repo):
    reply = await repo.turn(lambda: (repo.git("checkout", "-b", "feature"), repo.commit({"new.txt": "1\n"})))
    assert summary(reply.changes) == [("new.txt", "added", 1, 0)]


async def test_a_snapshot_that_never_ends_does_not_hold_a_message_for_ever(gate, repo, monkeypatch):
    monkeypatch.setattr(watch, "BEFORE_LIMIT_S", 0.05)
    gate.clear()
    reply = await repo.turn({"a.txt": ""})
    assert (reply.text, reply.changes, reply.changes_notice.detail.name) == ("Done.", None, "snapshot_slow")


async def test_a_reply_does_not_wait_for_its_snapshot(gate, repo):
    await repo.begin()
    gate.clear()
    repo.write({"new.txt": "1\n"})
    repo.office.runner("ada").finish("Done.")
    await repo.office.rest()
    asked, reply = repo.office.history("ada")
    assert (asked.deliveries[0].state, reply.text, reply.changes, reply.changes_pending) == (
        "answered",
        "Done.",
        None,
        True,
    )
    gate.set()
    assert [one.path for one in (await repo.changes(reply)).files] == ["new.txt"]


async def test_nothing_is_typed_if_a_draft_appeared_or_the_message_went_during_the_snapshot(gate, repo):
    office, runner = repo.office, repo.office.runner("ada")
    for disturb in (
        lambda: runner.set_state(RunnerState(running=True, obstacle=Phrase.DRAFT.code())),
        lambda: office.engine.router.withdraw(office.store.deliveries.next_for(1), Phrase.CANCELLED.code()),
    ):
        gate.clear()
        runner.set_state(READY)
        if office.store.deliveries.next_for(1) is None:
            office.engine.router.from_user(
                requests.SendMessage(conversation_id=office.conversation("ada").id, text="x")
            )
        await office.until(lambda: office.engine.reservations.working_in(str(repo.project)))
        disturb()
        gate.set()
        await office.until(lambda: not office.engine.reservations.working_in(str(repo.project)))
        assert runner.prompts == []


async def test_a_turn_from_the_terminal_counts_from_the_enter_key(repo):
    office, runner = repo.office, repo.office.runner("ada")
    await repo.turn({})
    repo.write({"users.txt": "not the agent's\n"})
    runner.terminal.typed.emit(b"\r")
    await office.engine.teams.member(1)._loop._watch._at_enter[1]
    repo.write({"quick.txt": "before the turn shows\n"})
    runner.report(Began("Typed there."))
    runner._in_turn = True
    runner.set_state(BUSY)
    await office.until(lambda: (turn := office.store.turns.open_for(1)) and turn.snapshot_before)
    assert [one.path for one in (await repo.end()).changes] == ["quick.txt"]


async def test_a_turn_from_the_terminal_that_shows_only_at_its_end_has_its_changes(repo):
    office, runner = repo.office, repo.office.runner("ada")
    await repo.turn({})
    runner.terminal.typed.emit(b"\r")
    await office.engine.teams.member(1)._loop._watch._at_enter[1]
    repo.write({"quick.txt": "before the turn shows\n"})
    runner.report(Began("Typed there."))
    runner._in_turn = True
    runner.finish("Quick.")
    reply = await office.until(lambda: (last := office.history("ada")[-1]).text == "Quick." and last.changes and last)
    assert [one.path for one in reply.changes] == ["quick.txt"]


async def test_a_background_agents_edits_show_under_its_report(repo):
    office, runner = repo.office, repo.office.runner("ada")
    await repo.turn(lambda: runner.report(JobStarted(BackgroundJob(id="w", kind="agent", description="Port it"))))
    repo.write({"ported.txt": "1\n"})
    runner.report_on("w", "Ported.")
    report = await office.until(lambda: (last := office.history("ada")[-1]).changes and last)
    assert (report.text, summary(report.changes)) == ("Ported.", [("ported.txt", "added", 1, 0)])


async def test_a_turn_under_way_can_be_followed(repo, monkeypatch):
    monkeypatch.setattr(watch, "ANNOUNCE_EVERY_S", 0.01)
    await repo.begin()
    repo.write({"new.txt": "1\n"})
    await repo.office.until(lambda: any(isinstance(event, FolderChanged) for event in repo.office.events))
    assert [one.path for one in (await repo.changes(repo.office.history("ada")[-1])).files] == ["new.txt"]


async def test_all_changes_of_a_turn_that_a_crash_cut_off_are_unsure(repo):
    await repo.begin()
    repo.write({"src/b.txt": None})
    await repo.office.kill()
    repo.office.open()
    reply = await repo.office.until(lambda: (last := repo.office.history("ada")[-1]).changes and last)
    assert [(one.path, one.by) for one in reply.changes] == [("src/b.txt", "unsure")]
    assert (await repo.undo(reply, everything=True)).files == ["src/b.txt"]


@pytest.mark.parametrize("limit", ["GENERATION_S", "GENERATION_BYTES"])
async def test_old_snapshots_go_and_their_turns_say_so(repo, monkeypatch, limit):
    snapshots_of_ada = repo.office.engine.changes.folder(repo.office.store.members.get(1)).snapshots
    replies = []
    for number in range(3):
        replies.append(await repo.turn({f"{number}.txt": f"{number}\n"}))
        with monkeypatch.context() as due:
            due.setattr(snapshots, "_MEASURE_EVERY_S", 0)
            due.setattr(object_store, limit, -(2**40))
            await snapshots_of_ada.keep_bounded()
    assert len(list((data_dir() / "snapshots").glob("*/*"))) == 2
    with pytest.raises(RefusedError, match="no longer kept"):
        await repo.undo(replies[0])
    assert (await repo.undo(await repo.turn({"3.txt": ""}))).files == ["3.txt"]
    assert repo.read("0.txt") == "0\n"


async def test_a_turn_that_spans_two_generations_is_whole(repo):
    await repo.turn({"build.log": "seen before it was ignored\n"})
    repo.write({".gitignore": "*.log\n", "users.txt": "1\n"})
    await repo.begin()
    await repo.office.engine.changes.folder(repo.office.store.members.get(1)).objects.renew()
    repo.write({"users.txt": "2\n"})
    assert (await repo.undo(reply := await repo.end())).files == [one.path for one in reply.changes] == ["users.txt"]
    assert repo.read("users.txt") == "1\n"


async def test_the_store_of_a_folder_that_is_no_longer_used_goes(repo, monkeypatch):
    await repo.turn({})
    object_store.delete_unused(home := data_dir() / "snapshots")
    assert len(list(home.glob("*/*"))) == 1
    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda now=time.time(): now + object_store.GENERATION_S + 1)  # noqa: B008
        object_store.delete_unused(home)
    assert list(home.glob("*/*")) == []
    assert [one.path for one in (await repo.turn({"new.txt": ""})).changes] == ["new.txt"]


async def test_a_turn_can_be_undone_after_the_project_has_moved(repo):
    reply = await repo.turn({"a.txt": "short\n"})
    await repo.office.control("ada", "stop")
    moved = shutil.move(repo.project, repo.project.with_name("moved"))
    await repo.call(requests.MoveWorkspace(workspace_id=1, path=str(moved)))
    await repo.undo(reply)
    assert (moved / "a.txt").read_text() == repo.numbered(30)


@pytest.mark.parametrize("worktree", [True, False])
async def test_a_hand_off_and_its_answer_name_the_folder_branch_and_files(repo, worktree):
    office = repo.office
    await repo.add("bob", worktree=worktree)
    repo.write({"users.txt": "not bob's\n"})
    await repo.begin("ada", "@ada Plan it.", to="#general")
    await repo.end("ada", "@bob Build it.")
    await office.until(lambda: office.runner("bob").prompts)
    assert "read_changes" not in office.runner("bob").prompts[0]
    repo.write({"built.txt": "1\n"}, repo.folder("bob"))
    await repo.end("bob", "Built.")
    await office.until(lambda: len(office.runner("ada").prompts) == 2)
    branch = "golutra/bob" if worktree else "main"
    note = f"bob works in {repo.folder('bob')}, on the branch {branch}, and has changed: built.txt. "
    assert note in office.runner("ada").prompts[1]
