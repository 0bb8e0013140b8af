"""Requests about a project's files."""

import asyncio
from pathlib import Path

from golutra_py.protocol import requests
from golutra_py.protocol.locations import attachments_dir
from golutra_py.protocol.records import FileContent
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine
from golutra_py.server.project_files import read_named_file


@handles
async def read_file(engine: Engine, request: requests.ReadFile) -> FileContent:
    folders = [Path(engine.store.workspaces.get(request.workspace_id).path)]
    if request.member_id is not None:
        folders.insert(0, Path(engine.store.members.get(request.member_id).folder))
    return await asyncio.to_thread(read_named_file, request.path, folders, attachments_dir())
