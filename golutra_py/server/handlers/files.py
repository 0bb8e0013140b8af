"""Requests about the files of this machine. None is open to members."""

import asyncio
import tempfile
from pathlib import Path

from golutra_py.protocol import machine_files, requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.listing import project_paths
from golutra_py.protocol.locations import attachments_dir
from golutra_py.protocol.machine_files import Attachment, FolderListing
from golutra_py.protocol.models import FileContent
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.user_files import read_text
from golutra_py.server import attachments
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.server.folders import from_home, read_folder
from golutra_py.server.project_files import read_named_file, read_temporary_image


@handles
async def read_file(engine: Engine, request: requests.ReadFile) -> FileContent:
    folders = _folders(engine, request.workspace_id, request.member_id)
    try:
        return await asyncio.to_thread(read_named_file, request.path, folders, attachments_dir())
    except RefusedError:
        temporary = await _temporary_folders(engine, request.member_id) if request.member_id else {}
        if image := await asyncio.to_thread(read_temporary_image, request.path, temporary):
            return image
        raise


@handles
async def list_project_files(engine: Engine, request: machine_files.ListProjectFiles) -> list[str]:
    return await asyncio.to_thread(project_paths, str(_folders(engine, request.workspace_id, request.member_id)[0]))


@handles
async def list_folder(engine: Engine, request: machine_files.ListFolder) -> FolderListing:
    return await asyncio.to_thread(read_folder, from_home(request.path))


@handles
async def create_attachment(engine: Engine, request: machine_files.CreateAttachment) -> Attachment:
    return await asyncio.to_thread(attachments.create_attachment, attachments_dir(), request.name, request.size)


@handles
async def write_attachment(engine: Engine, request: machine_files.WriteAttachment) -> None:
    await asyncio.to_thread(attachments.write_piece, attachments_dir() / request.id, request.offset, request.piece)


@handles
async def read_team_file(engine: Engine, request: machine_files.ReadTeamFile) -> str:
    return await asyncio.to_thread(read_text, from_home(request.path))


@handles
async def save_team_file(engine: Engine, request: machine_files.SaveTeamFile) -> None:
    path, text = from_home(request.path), engine.team_files.export(request.workspace_id)
    try:
        await asyncio.to_thread(path.write_text, text, "utf-8")
    except OSError as error:
        raise RefusedError(Phrase.FOLDER_UNWRITABLE.code(error.strerror or str(error), folder=path.parent)) from error


def _folders(engine: Engine, workspace_id: WorkspaceId, member_id: MemberId | None) -> list[Path]:
    """Return the member's folder, if one is named, and then the workspace's."""
    own = [] if member_id is None else [Path(engine.store.members.get(member_id).folder)]
    return [*own, Path(engine.store.workspaces.get(workspace_id).path)]


async def _temporary_folders(engine: Engine, member_id: MemberId) -> dict[Path, Path]:
    """Return where each folder lies that the member knows as a temporary one."""
    member, own = engine.store.members.get(member_id), engine.sandboxes.temporary_of(member_id)
    if engine.sandboxes.confines(member):
        return dict.fromkeys((Path("/tmp"), own, own.resolve()), own)
    env = (await engine.teams.member(member_id).workplace()).env
    names = filter(None, ["/tmp", tempfile.gettempdir(), *map(env.get, ("TMPDIR", "TEMP", "TMP"))])
    return {known_as: Path(name) for name in names for known_as in (Path(name), Path(name).resolve())}
