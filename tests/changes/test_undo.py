"""Undo and redo: exactly the turn's changes or nothing, whatever else happens in the folder."""

import asyncio
import random

import pytest

from golutra_py.protocol.errors import RefusedError
from golutra_py.vcs import rewrites


async def test_undo_keeps_later_edits_in_the_same_file_and_redo_brings_the_turn_back(repo):
    reply = await repo.turn({"a.txt": repo.numbered(30, l2="agent"), "new/c.txt": "c\n", "src/b.txt": None})
    repo.write({"a.txt": repo.numbered(30, l2="agent", l20="user"), "users.txt": "u\n"})
    assert (await repo.undo(reply, preview=True)).files == ["a.txt", "new/c.txt", "src/b.txt"]
    assert repo.read("new/c.txt") == "c\n"

    assert (await repo.undo(reply)).files == ["a.txt", "new/c.txt", "src/b.txt"]
    assert (repo.read("a.txt"), repo.read("src/b.txt")) == (repo.numbered(30, l20="user"), "bee\n")
    assert sorted(one.name for one in repo.project.iterdir()) == [".git", "a.txt", "src", "users.txt"]
    assert repo.office.history("ada")[-1].undone
    with pytest.raises(RefusedError, match="already undone"):
        await repo.undo(reply)

    repo.write({"a.txt": repo.numbered(30, l20="user", l10="again")})
    await repo.undo(reply, redo=True)
    assert repo.read("a.txt") == repo.numbered(30, l2="agent", l10="again", l20="user")
    assert not repo.office.history("ada")[-1].undone
    with pytest.raises(RefusedError, match="nothing to redo"):
        await repo.undo(reply, redo=True)


@pytest.mark.parametrize(
    ("later", "conflict"),
    [
        ({"a.txt": "rewritten\n"}, "a.txt"),
        ({"a.txt": None}, "a.txt"),
        ({"new.txt": "new\nand the user's\n"}, "new.txt"),
        ({"image.bin": b"\0user"}, "image.bin"),
        ({"src/b.txt": "another\n"}, "src/b.txt"),
        ({"src/b.txt/inside": "a folder now\n"}, "src/b.txt"),
    ],
)
async def test_a_conflict_changes_nothing_and_names_the_file(repo, later, conflict):
    repo.write({"image.bin": b"\0old"})
    work = {"a.txt": repo.numbered(30, l2="agent"), "new.txt": "new\n", "src/b.txt": None, "image.bin": b"\0agent"}
    reply = await repo.turn(work)
    repo.write(later)
    files, result = repo.files(), await repo.undo(reply)
    assert (result.files, result.conflicts, repo.files()) == ([], [conflict], files)
    assert not repo.office.history("ada")[-1].undone


async def test_a_later_edit_follows_a_renamed_file_back(repo):
    reply = await repo.turn({"z.txt": repo.numbered(30), "a.txt": None})
    repo.write({"z.txt": repo.numbered(30, l9="user")})
    await repo.undo(reply)
    assert (sorted(repo.files()), repo.read("a.txt")) == (["a.txt", "src/b.txt"], repo.numbered(30, l9="user"))


async def test_a_file_and_a_folder_can_take_each_others_place(repo):
    before = repo.files()

    def work():
        repo.write({"a.txt": None, "src/b.txt": None})
        (repo.project / "src").rmdir()
        repo.write({"a.txt/inner": "1\n", "src": "a file now\n"})

    reply, after = await repo.turn(work), repo.files()
    await repo.undo(reply)
    assert repo.files() == before
    await repo.undo(reply, redo=True)
    assert repo.files() == after


async def test_undo_waits_for_a_turn_in_the_folder_and_holds_the_next(repo):
    office = repo.office
    await repo.add("bob")
    reply = await repo.turn({"new.txt": "1\n"})
    await repo.begin("bob")
    assert (await repo.undo(reply, preview=True)).waits_for == ["bob"]
    undoing = asyncio.create_task(repo.undo(reply))
    await office.rest()
    held = await office.send("ada", "Next.")
    assert (office.delivery(held).reason.name, undoing.done()) == ("folder_held", False)

    repo.write({"bobs.txt": "1\n"})
    assert [one.path for one in (await repo.end("bob")).changes] == ["bobs.txt"]
    assert (await undoing).files == ["new.txt"]
    await office.until(lambda: office.delivery(held).state == "delivered")
    assert (await repo.end()).changes == []


async def test_the_agent_is_told_once_with_its_next_message(repo):
    await repo.undo(await repo.turn({"new.txt": "1\n"}))
    await repo.turn({})
    await repo.turn({})
    _, told, after = repo.office.runner("ada").prompts
    assert "[golutra-py]: The user undid one of your turns. Its changes are gone from: new.txt." in told
    assert "undid" not in after


async def test_borrowed_content_outlives_its_commit(repo):
    before, reply = repo.files(), await repo.turn({"a.txt": "new\n", "c.txt": "c\n"})
    repo.git("commit", "--amend", "-am", "Rewritten")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    await repo.undo(reply)
    assert repo.files() == before


async def test_what_an_undo_took_away_outlives_the_repository(repo):
    reply = await repo.turn(lambda: repo.commit({"c.txt": "committed\n"}))
    await repo.undo(reply)
    repo.git("reset", "--hard", "HEAD~")
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "--prune=now")
    await repo.undo(reply, redo=True)
    assert repo.read("c.txt") == "committed\n"


class Killed(BaseException):
    pass


@pytest.mark.parametrize("written", range(5))
async def test_an_undo_that_is_cut_off_is_finished_by_the_next_engine(repo, monkeypatch, written):
    before, put, calls = repo.files(), rewrites._put, iter(range(written))
    reply = await repo.turn({"z.txt": repo.numbered(30), "a.txt": None, "src/b.txt": "2\n", "new.txt": "1\n"})
    after = repo.files()

    def put_until_killed(*arguments):
        if next(calls, None) is None:
            raise Killed
        put(*arguments)

    def die(*_):
        raise Killed

    with monkeypatch.context() as patched, pytest.raises(Killed):
        patched.setattr(rewrites, "_put", put_until_killed)
        patched.setattr(repo.office.store.rewrites, "mark_done", die)
        await repo.undo(reply)
    await repo.office.kill()
    repo.write({f"{rewrites.STAGING_FOLDER}/new/0": "left behind"})
    repo.office.open()
    await repo.office.until(lambda: repo.office.history("ada")[-1].undone)
    assert repo.files() == before
    await repo.undo(reply, redo=True)
    assert repo.files() == after


def edited(dice, lines, words):
    """Return the lines with a few inserted, replaced or deleted. No two lines are ever the same."""
    lines = list(lines)
    for _ in range(dice.randint(1, 2)):
        at = dice.randint(0, len(lines))
        lines[at : at + dice.randint(0, 2)] = [next(words) for _ in range(dice.randint(0, 2))]
    return lines


@pytest.mark.parametrize("seed", range(4))
async def test_undo_removes_exactly_the_agents_edits_or_nothing_and_redo_restores_every_byte(desk, seed):
    dice, outcomes = random.Random(seed), set()
    words = (b"%d \xff%s" % (number, dice.choice([b"\n", b"\r\n"])) for number in range(10**6))
    desk.commit({name: b"".join(next(words) for _ in range(25)) for name in ("a", "b", "d/c")})
    desk.git("config", "core.autocrlf", dice.choice(["true", "input", "false"]))
    await desk.add("ada")

    def lines():
        return {name: content.splitlines(keepends=True) for name, (content, _) in desk.files().items()}

    def edit():
        for name in dice.sample(["a", "b", "d/c", "d/e"], dice.randint(1, 2)):
            old = lines().get(name)
            deletes = old is not None and dice.random() < 0.08
            desk.write({name: None if deletes else b"".join(edited(dice, old or [], words)) + next(words) * (not old)})

    turns = []
    for _ in range(8):
        edit()
        start = lines()
        turns.append((await desk.turn(edit), start, lines()))
        for _ in range(dice.randint(0, 2)):
            edit()
        reply, start, end = dice.choice(turns[-2:])
        files, now, result = desk.files(), lines(), await desk.undo(reply)
        outcomes.add(bool(result.conflicts))
        if result.conflicts or not reply.changes:
            assert desk.files() == files
            continue
        undone = lines()
        for name in {*start, *end, *now, *undone}:
            was, became, current, left = (one.get(name, []) for one in (start, end, now, undone))
            assert set(left) == set(current) - (set(became) - set(was)) | (set(was) - set(became))
            assert len(left) == len(set(left))
            for other in (was, current):  # the lines that they share are in the same order
                assert [line for line in left if line in other] == [line for line in other if line in left]
        assert (await desk.undo(reply, redo=True)).conflicts == []
        assert desk.files() == files
    assert False in outcomes
