"""The request that tries out a file that describes a CLI."""

import tempfile
from pathlib import Path

from golutra_py.agents import catalog
from golutra_py.agents.adapter import Launch
from golutra_py.agents.trial import try_cli
from golutra_py.members.prompts import frame
from golutra_py.protocol.errors import NotFoundError, RefusedError
from golutra_py.protocol.models import MemberSpec
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.trials import Trial, TryCli
from golutra_py.server.dispatch import handles
from golutra_py.server.engine import Engine


@handles
async def try_file(engine: Engine, request: TryCli) -> Trial:
    if not (catalog.is_file(request.file) and Path(request.file).is_absolute()):
        raise RefusedError(f"{request.file} is not the full path of a .toml file.")
    if not Path(request.folder).is_dir():
        raise NotFoundError(Phrase.NO_SUCH_FOLDER.code(folder=request.folder))
    place = await engine.workplaces.at(request.folder, request.env)
    spec = engine.launcher.validated(MemberSpec(name="trial", cli=request.file), place.env)
    with tempfile.TemporaryDirectory() as scratch:
        launch = Launch(cwd=place.folder, env=place.env, scratch=Path(scratch))
        kind = catalog.adapter_for(spec.cli, spec.definition)
        return await try_cli(
            kind, launch, place.spawn, frame(engine.settings.user_name(), request.message), request.timeout_s
        )
