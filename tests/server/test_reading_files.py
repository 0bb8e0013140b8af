import base64
import os

import pytest

from golutra_py.protocol import limits
from golutra_py.protocol.errors import ForbiddenError, RefusedError
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import ReadFile


def save(office, files):
    for name, content in files.items():
        (path := office.project / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


async def read(office, path, author=None, by=None):
    member_id = office.member(author).id if author else None
    return await office.call(ReadFile(workspace_id=office.workspace_id, member_id=member_id, path=path), by=by)


async def test_a_name_is_looked_for_in_the_authors_folder_then_the_workspace_then_deeper(office):
    save(office, {"a.py": b"root", "b.py": b"only", "../tree/a.py": b"own", "src/c.py": b"near", "src/x/c.py": b"far"})
    await office.add("ada")
    office.store.members.update(office.member("ada").id, worktree=str(office.project.with_name("tree")))
    assert [(await read(office, name, "ada")).text for name in ("a.py", "b.py")] == ["own", "only"]
    found = await read(office, "c.py")
    assert (found.text, found.namesakes) == ("near", [str(office.project / "src/x/c.py")])
    assert (await read(office, found.namesakes[0])).text == "far"
    with pytest.raises(ForbiddenError):
        await read(office, "a.py", by="ada")


async def test_text_reads_the_same_however_it_was_saved(office):
    text = "é\r\nb\r\n"
    save(office, {"bom": text.encode("utf-8-sig"), "wide": text.encode("utf-16"), "p.PNG": b"\0\1"})
    assert [(await read(office, name)).text for name in ("bom", "wide")] == ["é\nb\n"] * 2
    assert base64.b64decode((await read(office, "p.PNG")).image) == b"\0\1"


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("gone.py", Phrase.NO_SUCH_FILE),
        ("pipe", Phrase.NO_SUCH_FILE),
        (".", Phrase.NO_SUCH_FILE),
        ("../beside", Phrase.FILE_OUTSIDE),
        ("link", Phrase.FILE_OUTSIDE),
        ("large", Phrase.FILE_TOO_LARGE),
        ("binary", Phrase.FILE_NOT_SHOWABLE),
    ],
)
async def test_what_cannot_be_shown_is_refused_with_its_cause(office, name, phrase):
    save(office, {"../beside": b"x", "large": b"x" * (limits.FILE_BYTES + 1), "binary": b"\x7fELF\0"})
    (office.project / "link").symlink_to("../beside")
    os.mkfifo(office.project / "pipe")
    with pytest.raises(RefusedError) as refusal:
        await read(office, name)
    assert refusal.value.code.phrase is phrase
