"""The text of many diffs at once, which Find counts in."""

import pytest

from golutra_py.protocol.changes import LONGEST_SHOWN, ReadDiffTexts
from golutra_py.vcs import diff_texts, diffs

pytestmark = pytest.mark.slow


async def texts_of(repo, files):
    return await repo.call(ReadDiffTexts(member_id=repo.office.member("ada").id, files=files))


@pytest.mark.parametrize("group_bytes", [100, 2**20])
async def test_each_text_has_exactly_the_lines_of_its_files_diff(repo, monkeypatch, group_bytes):
    monkeypatch.setattr(diffs, "DIFF_LINES", 40)
    monkeypatch.setattr(diff_texts, "FILE_BYTES", group_bytes)
    moved, same = repo.numbered(20, l1="moved"), "same\n" * 9
    before = {"crlf": "a\r\nb\r\n", "old": moved, "same": same, "bare": "x\ny", "binary": b"\0a", "emptied": "--- a\n"}
    repo.commit(before | {".gitattributes": "[0-9]* -diff\n"})
    repo.write({"old": None, "new": moved + "more\n", "same": None, "still": same, "src/b.txt": None, "emptied": ""})
    repo.write({"a.txt": repo.numbered(30, l2="上传 😀", l25=""), "crlf": "a\r\nc\rd\r\n", "bare": "x\nz"})
    repo.write({"binary": b"\0b", "latin": b"caf\xe9\n\x0c\n", "empty": "", "many": repo.numbered(60)})
    repo.write({"patch": "diff --git a/1 b/1\n@@ -1 +1 @@\n+++ b\n\\ No\n", "long": "长" * 3000 + "\n"})
    files = (await repo.changes()).files
    expected = [
        "\n".join(line.text[:LONGEST_SHOWN] for hunk in (await repo.diff(file)).hunks for line in hunk.lines)
        for file in files
    ]
    assert (len(files), sum(map(bool, expected))) == (13, 10)
    assert await texts_of(repo, files) == expected


async def test_a_content_that_is_gone_leaves_the_other_texts(repo):
    repo.write({"src/b.txt": "sea\n"})
    file = await repo.file("src/b.txt")
    assert await texts_of(repo, [file.model_copy(update={"old_id": "1" * 40}), file]) == ["", "bee\nsea"]
    assert await texts_of(repo, []) == []
