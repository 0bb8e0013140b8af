"""The records and requests for the files of the engine's machine, which a client never reads itself."""

from typing import Annotated

from pydantic import BaseModel, Field

from golutra_py.protocol.ids import MemberId, WorkspaceId
from golutra_py.protocol.requests import Request

ATTACHMENT_MB = 100
PIECE_BYTES = 512 * 1024  # small enough that chat does not wait behind it on a slow link
MOST_ENTRIES = 5000

_Path = Annotated[str, Field(max_length=4096, pattern=r"^[^\x00]+$")]


class FolderListing(BaseModel):
    path: str  # from the root
    folders: list[str]
    files: list[str]
    is_whole: bool  # false if it has more than `MOST_ENTRIES`


class Attachment(BaseModel):
    id: str
    path: str


class ListFolder(Request[FolderListing]):
    """List the names in a folder. `~` is the home folder, and a relative path starts there."""

    path: _Path


class ListProjectFiles(Request[list[str]]):
    """List the paths below a member's folder, or else the workspace's: the shallowest first, and folders with a `/`."""

    workspace_id: WorkspaceId
    member_id: MemberId | None = None


class CreateAttachment(Request[Attachment]):
    """Make an empty file that members may read, for `size` bytes. What cannot be in a file's name becomes `_`."""

    name: str = Field(max_length=4096)
    size: int = Field(ge=0)


class WriteAttachment(Request[None], ser_json_bytes="base64", val_json_bytes="base64"):
    """Write one piece of an attachment. Writing it again does no harm."""

    id: str = Field(pattern=r"^[0-9a-f]{8}$")
    offset: int = Field(ge=0)
    piece: bytes = Field(max_length=PIECE_BYTES, repr=False)


class ReadTeamFile(Request[str]):
    """Return the text of a team file, for `PlanImport` and `ImportTeam`."""

    path: _Path


class SaveTeamFile(Request[None]):
    """Write what `ExportTeam` returns into this file."""

    workspace_id: WorkspaceId
    path: _Path
