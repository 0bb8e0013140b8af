"""Comments are drafts that follow their lines, and go as one message."""

import pytest

from golutra_py.protocol.changes import AddComment, DeleteComment, EditComment, ListComments, SendComments
from golutra_py.protocol.errors import RefusedError
from golutra_py.storage.comments import Anchor
from golutra_py.work.changes.comments import follow

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("a b c } d e f", (4, True)),
        ("x } y a b c } d e f", (7, True)),
        ("c } d e f", (2, True)),
        ("a b c d e f x }", (8, True)),
        ("x a b c changed d e f }", (5, False)),
        ("x y", (2, False)),
        ("", (1, False)),
    ],
)
def test_a_comment_finds_its_line_again(lines, expected):
    anchor = Anchor(line=4, above=["a", "b", "c"], lines=["  }"], below=["d", "e", "f"])
    assert follow(anchor, lines.split()) == expected


async def test_drafts_outlive_the_engine_follow_their_lines_and_go_as_one_message(repo):
    office = repo.office
    reply = await repo.turn({"a.txt": repo.numbered(30, l5="``` @bob")})
    file = await repo.file("a.txt", reply)
    draft = await repo.call(AddComment(member_id=1, path="./a.txt", line=5, end_line=6, text="?"))
    await repo.call(AddComment(member_id=1, path="a.txt", line=5, side="old", content_id=file.old_id, text="Keep it."))
    extra = await repo.call(AddComment(member_id=1, path="src/b.txt", line=1, text="Never mind."))
    await repo.call(EditComment(comment_id=draft.id, text="Why?"))
    await repo.call(DeleteComment(comment_id=extra.id))
    await office.kill()
    office.open()
    repo.write({"a.txt": "\ufeffnew\r\nnew\r\n" + repo.read("a.txt").replace("\n", "\r\n")})
    assert [(one.side, one.line) for one in await repo.call(ListComments(member_id=1))] == [("old", 5), ("new", 7)]
    assert [one.line for one in await repo.call(ListComments(member_id=1, shown=[file]))] == [5, 5]

    message = await repo.call(SendComments(member_id=1))
    assert message.text == (
        "Comments on your changes:\n\n`a.txt:5` (before the change)\n```\nline 5\n```\nKeep it.\n\n"
        "`a.txt:7-8`\n````\n``` @bob\nline 6\n````\nWhy?"
    )
    await office.until(lambda: any(message.text in prompt for prompt in office.runner("ada").prompts))
    with pytest.raises(RefusedError, match="no comments"):
        await repo.call(SendComments(member_id=1))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"path": "../outside"}, "not a path from"),
        ({"path": "/outside"}, "not a path from"),
        ({"path": "missing.txt"}, "has no line 1"),
        ({"line": 31}, "has no line 31"),
        ({"text": " "}, "is empty"),
    ],
)
async def test_a_comment_needs_a_line_and_words(repo, fields, reason):
    with pytest.raises(RefusedError, match=reason):
        await repo.call(AddComment(**{"member_id": 1, "path": "a.txt", "line": 1, "text": "x"} | fields))


async def test_drafts_stay_if_they_cannot_be_sent(repo):
    await repo.add("sh", cli="shell")
    for member_id in (1, 2):
        await repo.call(AddComment(member_id=member_id, path="a.txt", line=1, text="rm a.txt"))
    with pytest.raises(RefusedError, match="is a shell"):
        await repo.call(SendComments(member_id=2))
    with pytest.raises(RefusedError, match="at most 256 KB"):
        await repo.call(SendComments(member_id=1, text="x" * 2**18))
    assert repo.office.count("comments") == 2


async def test_a_sent_comment_stays_and_follows_its_line_until_it_is_resolved(repo):
    first = await repo.call(AddComment(member_id=1, path="a.txt", line=5, text="Why?"))
    await repo.call(SendComments(member_id=1))
    repo.write({"a.txt": "new\n" + repo.numbered(30, l5="mended")})
    (sent,) = await repo.call(ListComments(member_id=1))
    assert (sent.sent, sent.line, sent.outdated, sent.code) == (True, 6, True, "line 5")
    with pytest.raises(RefusedError, match="draft of your own"):
        await repo.call(EditComment(comment_id=first.id, text="Never said."))
    await repo.call(AddComment(member_id=1, path="a.txt", line=1, text="And this?"))
    assert "Why?" not in (await repo.call(SendComments(member_id=1))).text
    await repo.call(DeleteComment(comment_id=first.id))
    assert [one.text for one in await repo.call(ListComments(member_id=1))] == ["And this?"]
