"""Scopes, hunks, contents, marks and reverts."""

import base64

import pytest

from golutra_py.protocol.changes import MarkReviewed, MarkViewed, ReadContent, RestoreReverted
from golutra_py.protocol.errors import RefusedError
from golutra_py.vcs import diffs
from tests.changes.desk import summary

pytestmark = pytest.mark.slow


async def test_unmerged_is_a_worktrees_committed_and_uncommitted_work_and_not_the_workspaces(repo):
    await repo.add("bob", worktree=True)
    repo.commit({"committed.txt": "1\n"}, repo.folder("bob"))
    repo.write({"src/b.txt": "bee\nsea\n", "untracked.txt": "1\n"}, repo.folder("bob"))
    repo.commit({"users.txt": "1\n"})
    found = await repo.changes(name="bob", with_patch=True)
    assert [one.path for one in found.files] == ["committed.txt", "src/b.txt", "untracked.txt"]
    (patch := repo.project.with_name("patch")).write_text(found.patch)
    repo.git("apply", str(patch))
    assert repo.read("src/b.txt") == "bee\nsea\n"
    repo.git("checkout", ".")
    repo.git("clean", "-f")
    repo.git("merge", "--no-edit", "golutra/bob")
    assert [one.path for one in (await repo.changes(name="bob")).files] == ["src/b.txt", "untracked.txt"]


async def test_since_review_starts_at_what_was_shown(repo):
    await repo.turn({"one.txt": "1\n"})
    shown = await repo.changes("since_review")
    assert [one.path for one in shown.files] == ["one.txt"]
    repo.write({"one.txt": "1\n2\n"})
    await repo.call(MarkReviewed(member_id=shown.member_id, snapshot=shown.snapshot))
    assert summary((await repo.changes("since_review")).files) == [("one.txt", "modified", 1, 0)]


async def test_a_viewed_mark_lapses_when_the_file_changes(repo):
    repo.write({"a.txt": "1\n", "src/b.txt": "2\n"})
    for file in (await repo.changes()).files:
        await repo.call(MarkViewed(scope=repo.scope("unmerged"), file=file))
    repo.write({"a.txt": "3\n"})
    assert [one.viewed for one in (await repo.changes()).files] == [False, True]
    await repo.call(MarkViewed(scope=repo.scope("unmerged"), file=await repo.file("src/b.txt"), viewed=False))
    assert not (await repo.file("src/b.txt")).viewed


async def test_hunks_keep_odd_lines_as_they_are(repo):
    repo.commit({"odd": b"same\x0c\r\n\n-- a\n\xff\nlast"})
    repo.write({"odd": b"same\x0c\r\n\n++ b\rc\n@@ -1 +1 @@\nlast\n"})
    diff = await repo.diff(await repo.file("odd"))
    (hunk,) = diff.hunks
    assert [(line.kind, line.text, line.old_line, line.new_line, line.no_newline) for line in hunk.lines] == [
        ("context", "same\x0c\r", 1, 1, False),
        ("context", "", 2, 2, False),
        ("removed", "-- a", 3, None, False),
        ("removed", "\ufffd", 4, None, False),
        ("removed", "last", 5, None, True),
        ("added", "++ b\rc", None, 3, False),
        ("added", "@@ -1 +1 @@", None, 4, False),
        ("added", "last", None, 5, False),
    ]
    assert (diff.old_lines, diff.new_lines, diff.cut_short) == (5, 5, False)


async def test_diffs_and_contents_are_bounded(repo, monkeypatch):
    monkeypatch.setattr(diffs, "DIFF_LINES", 10)
    monkeypatch.setattr(diffs, "CONTENT_BYTES", 100)
    repo.write({"long.txt": repo.numbered(99, l1="1") * 2, "picture.png": b"\x89PNG\0", "src/b.txt": None, "empty": ""})
    empty, long, picture, deleted = (await repo.changes()).files
    diff = await repo.diff(long)
    assert (len(diff.hunks[0].lines), diff.cut_short) == (10, True)
    assert (picture.binary, (await repo.diff(picture)).hunks, (await repo.diff(empty)).hunks) == (True, [], [])
    assert [line.text for line in (await repo.diff(deleted)).hunks[0].lines] == ["bee"]
    ids = (long.new_id, picture.new_id, deleted.old_id)
    contents = [await repo.call(ReadContent(member_id=1, content_id=one)) for one in ids]
    encoded = base64.b64encode(b"\x89PNG\0").decode()
    assert [(one.text, one.base64) for one in contents] == [(None, None), (None, encoded), ("bee\n", None)]


@pytest.mark.parametrize("in_turn", [True, False])
async def test_a_hunk_is_reverted_alone_and_can_be_brought_back(repo, in_turn):
    reply = await repo.turn({"a.txt": repo.numbered(30, l2="first\nmore", l30="second").rstrip("\n")})
    scope = reply if in_turn else "unmerged"
    revert_id = await repo.revert(await repo.file("a.txt", scope), scope, hunk=1)
    assert repo.read("a.txt") == repo.numbered(30, l2="first\nmore")
    repo.write({"a.txt": repo.numbered(30, l2="first\nmore", l15="user")})
    assert (await repo.call(RestoreReverted(revert_id=revert_id))).files == ["a.txt"]
    assert repo.read("a.txt") == repo.numbered(30, l2="first\nmore", l15="user", l30="second").rstrip("\n")


async def test_several_hunks_of_a_turn_can_be_reverted_one_after_the_other(repo):
    reply = await repo.turn({"a.txt": repo.numbered(30, l2="first\nmore", l15="second", l29="third")})
    file = await repo.file("a.txt", reply)
    await repo.revert(file, reply, hunk=0)
    await repo.revert(file, reply, hunk=2)
    assert repo.read("a.txt") == repo.numbered(30, l15="second")
    repo.write({"a.txt": repo.numbered(30, l15="the user's")})
    with pytest.raises(RefusedError, match="changed meanwhile"):
        await repo.revert(file, reply, hunk=1)


async def test_every_kind_of_file_change_is_reverted_and_restored(repo):
    before = repo.files()
    repo.write({"z.txt": repo.numbered(31), "a.txt": None, "src/b.txt": None, "new.bin": b"\0"})
    after = repo.files()
    reverts = [await repo.revert(file) for file in (await repo.changes()).files]
    assert (len(reverts), repo.files()) == (3, before)
    for revert_id in reverts:
        await repo.call(RestoreReverted(revert_id=revert_id))
    assert repo.files() == after


@pytest.mark.parametrize("in_turn", [True, False])
async def test_a_revert_is_refused_once_the_file_has_changed_or_during_a_turn(repo, in_turn):
    reply = await repo.turn({"src/b.txt": "agent\n"})
    scope = reply if in_turn else "unmerged"
    file = await repo.file("src/b.txt", scope)
    await repo.begin()
    with pytest.raises(RefusedError, match="A turn of ada is under way"):
        await repo.revert(file, scope)
    await repo.end()
    repo.write({"src/b.txt": "agent\nuser\n"})
    with pytest.raises(RefusedError, match="changed meanwhile"):
        await repo.revert(file, scope)
    assert repo.read("src/b.txt") == "agent\nuser\n"
