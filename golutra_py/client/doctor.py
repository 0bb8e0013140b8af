"""The doctor's report, also when the engine is what is wrong."""

import contextlib

from golutra_py import __version__
from golutra_py.client.connection import Client
from golutra_py.protocol.checks import check, check_folder
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.locations import data_dir, log_dir
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.records import Check
from golutra_py.protocol.requests import Diagnose


async def diagnose(client: Client) -> list[Check]:
    """Check the client's engine and its machine and, if that is another one, the way there."""
    checks = []
    if client.far:
        try:
            checks.append(check("ssh", "ok", f"{client.host}, {await client.far.round_trip_s() * 1000:.0f} ms"))
        except RefusedError as error:
            return [check("ssh", "problem", as_detail(error))]
    try:
        return checks + await client.call(Diagnose())
    except RefusedError as error:
        problem = check(Phrase.SUBJECT_ENGINE, "problem", as_detail(error))
    if client.far:
        return [*checks, problem]
    checks = [check("golutra-py", "ok", __version__), problem]
    for subject, folder in ((Phrase.SUBJECT_DATA_FOLDER, data_dir), (Phrase.SUBJECT_LOGS, log_dir)):
        with contextlib.suppress(OSError):
            checks.append(check_folder(subject, folder()))
    return checks
