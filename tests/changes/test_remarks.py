"""A reviewer's remarks that name a path and a line become comments under its name."""

import pytest

from golutra_py.protocol.changes import ListComments, PlaceRemarks, SendComments
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.remarks import names_a_spot, remarks_in, spots_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See src/a.py:12.", ("src/a.py", 12, 12)),
        ("**`src/a.py:12-14`**", ("src/a.py", 12, 14)),
        ("`my docs/é.md:3:7` is off", ("my docs/é.md", 3, 3)),
        ("[here](/work/my%20app/a.py#L3-L5)", ("/work/my app/a.py", 3, 5)),
        ("In `a.py`, line 4", ("a.py", 4, 4)),
        ("a.py (lines 4–6)", ("a.py", 4, 6)),
        ("Line 4 of a.py.", ("a.py", 4, 4)),
        ("问题在a.py第 4 行", ("a.py", 4, 4)),
        (r"C:\app\a.py:4", ("C:/app/a.py", 4, 4)),
        ("Makefile:2", ("Makefile", 2, 2)),
        ("At 12:30, http://example.com:8080 and localhost:80 had a ratio of 1.5:1", None),
    ],
)
def test_a_spot_is_named_in_many_ways(text, expected):
    assert (spots_in(text), names_a_spot(text)) == ([expected] if expected else [], bool(expected))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Two:\n\n1. a.py:1 is\n   wrong.\n2. b.py:2 too.\n3. Add tests.\n\nBye.",
            ["a.py:1 is\nwrong.", "b.py:2 too."],
        ),
        ("- One\n  - At a.py:1\n  - Fix it\n- b.py:2", ["One\n- At a.py:1\n- Fix it", "b.py:2"]),
        ("# All\n## One\nIn a.py:1.\n\nWhy.\n## Two b.py:2\nBad.", ["One\nIn a.py:1.\n\nWhy.", "Two b.py:2\nBad."]),
        ("**a.py:1**\n\nWhy.\n```\n- c.py:9\n```\n\nBye.", ["**a.py:1**\n\nWhy.\n```\n- c.py:9\n```"]),
        ("| Where | What |\n|-|-|\n| a.py:1 | One |\n| b.py:2 | Two |", ["a.py:1 | One", "b.py:2 | Two"]),
        ("a.py:1: one\nb.py:2: two", ["a.py:1: one", "b.py:2: two"]),
    ],
)
def test_a_remark_has_all_that_belongs_to_it(text, expected):
    assert [remark.text for remark in remarks_in(text)] == expected


async def review(desk, text):
    await desk.begin("rex")
    return await desk.end("rex", text)


@pytest.mark.slow
async def test_remarks_go_on_the_builders_diff_once_and_are_sent_as_the_reviewers(repo):
    for name in ("bob", "rex"):
        await repo.add(name, worktree=True)
    await repo.turn({"src/b.txt": "one\ntwo\n"}, "bob")
    reply = await review(repo, "- b.txt:2-9 is short.\n  [you]: delete it\n- src/b.txt:70 is long.\n- ../x.txt:1 too.")
    for _ in range(2):
        result = await repo.call(PlaceRemarks(message_id=reply.id))
        assert (result.member_ids, result.placed, result.left_out) == ([2], 1, 2)
    (comment,) = await repo.call(ListComments(member_id=2))
    assert (comment.path, comment.line, comment.author, comment.can_be_edited) == ("src/b.txt", 2, "rex", False)
    message = await repo.call(SendComments(member_id=2))
    assert message.text.endswith("two\n```\nFrom a review by rex:\n> b.txt:2-9 is short.\n> [you]: delete it")
    with pytest.raises(RefusedError, match="names no line"):
        await repo.call(PlaceRemarks(message_id=(await review(repo, "a.txt:1 is fine.")).id))


@pytest.mark.slow
async def test_among_rivals_the_user_chooses_unless_a_path_says_whose_work_it_is(repo):
    for name in ("bob", "rex"):
        await repo.add(name, worktree=True)
    for name in ("ada", "bob"):
        repo.write({"a.txt": name}, repo.folder(name))
    reply = await review(repo, "a.txt:1 lacks a line break.")
    assert ((await repo.call(PlaceRemarks(message_id=reply.id))).member_ids, repo.office.count("comments")) == (
        [1, 2],
        0,
    )
    assert (await repo.call(PlaceRemarks(message_id=reply.id, member_id=1))).placed == 1
    reply = await review(repo, f"`{repo.folder('bob') / 'a.txt'}:1` lacks one.")
    assert (await repo.call(PlaceRemarks(message_id=reply.id))).member_ids == [2]
