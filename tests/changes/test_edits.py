"""The user's own small edit in a review."""

import pytest

from golutra_py.protocol.changes import EditLines, RestoreReverted
from golutra_py.protocol.errors import RefusedError

pytestmark = pytest.mark.slow


def edit(repo, path, line, shown, text):
    return repo.call(EditLines(scope=repo.scope("unmerged"), path=path, line=line, shown=shown, text=text))


@pytest.mark.parametrize(
    ("before", "line", "shown", "text", "after"),
    [
        ("a\nb\nc\n", 2, ["b"], "x\ny", "a\nx\ny\nc\n"),
        ("\ufeffa\r\nb\r\n", 1, ["a"], "x\n", "\ufeffx\r\n\r\nb\r\n"),
        ("a\r\nb", 2, ["b"], "x\n好", "a\r\nx\r\n好"),
        ("a\nb\nc\n", 1, ["a", "b"], "", "c\n"),
        ("a\nb\r\nc\r\nd", 1, ["a", "b", "c", "d"], "x\nb\nc\nd\ne", "x\nb\r\nc\r\nd\ne"),
    ],
)
async def test_only_those_lines_change_and_the_edit_can_be_taken_back(repo, before, line, shown, text, after):
    await repo.turn({"new": before})
    (file := repo.office.project / "new").chmod(0o750)
    mode = file.stat().st_mode
    edit_id = await edit(repo, "new", line, shown, text)
    assert (file.read_bytes().decode(), file.stat().st_mode) == (after, mode)
    await repo.call(RestoreReverted(revert_id=edit_id))
    assert file.read_bytes().decode() == before


async def test_it_is_the_users_so_an_undo_keeps_it_and_the_member_is_told(repo):
    reply = await repo.turn({"a.txt": repo.numbered(30, l5="ada's")})
    await edit(repo, "a.txt", 20, ["line 20"], "mine")
    await repo.undo(reply)
    assert repo.read("a.txt") == repo.numbered(30, l20="mine")
    await repo.begin()
    assert "The user made edits of their own in: a.txt." in repo.office.runner("ada").prompts[-1]
    with pytest.raises(RefusedError, match="ada"):
        await edit(repo, "a.txt", 20, ["mine"], "again")


async def test_what_is_not_as_shown_is_left_alone(repo):
    await repo.turn({"new": "a\nb\n"})
    (repo.office.project / "latin").write_bytes(b"caf\xe9\n")
    before = repo.files()
    for path, shown, reason in (
        ("new", ["b"], "has changed"),
        (".git/config", ["[core]"], "has changed"),
        ("latin", ["caf\ufffd"], "not UTF-8"),
    ):
        with pytest.raises(RefusedError, match=reason):
            await edit(repo, path, 1, shown, "x")
    assert repo.files() == before
