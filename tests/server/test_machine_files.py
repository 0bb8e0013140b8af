import stat
from pathlib import Path

import pytest
from pydantic import ValidationError

from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.locations import attachments_dir
from golutra_py.protocol.machine_files import (
    ATTACHMENT_MB,
    CreateAttachment,
    ListFolder,
    ListProjectFiles,
    ReadTeamFile,
    SaveTeamFile,
    WriteAttachment,
)
from golutra_py.protocol.phrases import Phrase


async def refusal(office, request):
    with pytest.raises(RefusedError) as refused:
        await office.call(request)
    return refused.value.code.phrase


async def test_an_attachment_is_private_and_whole_though_a_piece_came_twice(office):
    attachment = await office.call(CreateAttachment(name="笔记 $(x).bin", size=512))
    for offset in (0, 256, 0):
        await office.call(WriteAttachment(id=attachment.id, offset=offset, piece=bytes(range(256))))
    path = Path(attachment.path)
    assert (path.name, path.read_bytes()) == ("笔记 $(x).bin", bytes(range(256)) * 2)
    assert [stat.S_IMODE(each.stat().st_mode) for each in (path, path.parent)] == [0o600, 0o700]


@pytest.mark.parametrize(
    ("name", "stored"),
    [
        ("../../a", ".._.._a"),
        ("/etc/a", "_etc_a"),
        ("..", "_"),
        ("", "_"),
        (".env", ".env"),
        ("a\n\0\x1b.txt", "a___.txt"),
        ("长" * 200 + ".png", "长" * 65 + ".png"),
    ],
)
async def test_an_attachments_name_stays_a_name(office, name, stored):
    attachment = await office.call(CreateAttachment(name=name, size=1))
    await office.call(WriteAttachment(id=attachment.id, offset=0, piece=b"x"))
    assert (attachments_dir() / attachment.id / stored).read_bytes() == b"x"


async def test_an_attachment_past_the_limit_is_refused_before_and_while_it_is_written(office):
    most = ATTACHMENT_MB * 2**20
    assert await refusal(office, CreateAttachment(name="a", size=most + 1)) is Phrase.FILE_TOO_LARGE
    assert not list(attachments_dir().iterdir())
    attachment = await office.call(CreateAttachment(name="a", size=1))
    assert await refusal(office, WriteAttachment(id=attachment.id, offset=most, piece=b"x")) is Phrase.FILE_TOO_LARGE
    assert await refusal(office, WriteAttachment(id="0" * 8, offset=0, piece=b"x")) is Phrase.NO_SUCH_FOLDER
    with pytest.raises(ValidationError):
        WriteAttachment(id="..", offset=0, piece=b"x")


async def test_a_folder_is_listed_from_the_home_folder(office, monkeypatch):
    monkeypatch.setenv("HOME", str(office.project))
    for name in ("b", "A 'x'", "-c/d"):
        (office.project / name).mkdir(parents=True)
    (office.project / "file").touch()
    (office.project / "loop").symlink_to("loop")
    home = await office.call(ListFolder(path="~"))
    assert (home.path, home.folders, home.files) == (str(office.project), ["-c", "A 'x'", "b"], ["file"])
    for path in ("~/-c/", "-c", f"{office.project}/b/../-c"):
        assert (await office.call(ListFolder(path=path))).folders == ["d"]
    for path in ("gone", "file", "~nobody"):
        assert await refusal(office, ListFolder(path=path)) is Phrase.NO_SUCH_FOLDER
    monkeypatch.setattr("golutra_py.server.folders.MOST_ENTRIES", 2)
    assert (home.is_whole, (await office.call(ListFolder(path="~"))).is_whole) == (True, False)


async def test_a_members_own_files_are_listed(office):
    (office.project / "shared").touch()
    (tree := office.project.with_name("tree")).mkdir()
    (tree / "own").touch()
    await office.add("ada")
    office.store.members.update(office.member("ada").id, worktree=str(tree))
    for member_id, paths in ((None, ["shared"]), (office.member("ada").id, ["own"])):
        assert await office.call(ListProjectFiles(workspace_id=office.workspace_id, member_id=member_id)) == paths


async def test_a_team_file_is_saved_and_read_by_the_engine(office):
    await office.add("ada")
    path = office.project / "team.toml"
    await office.call(SaveTeamFile(workspace_id=office.workspace_id, path=str(path)))
    assert 'name = "ada"' in await office.call(ReadTeamFile(path=str(path)))
    astray = SaveTeamFile(workspace_id=office.workspace_id, path=str(path / "x"))
    assert await refusal(office, astray) is Phrase.FOLDER_UNWRITABLE
