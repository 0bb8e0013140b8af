"""The doctor's report, also when the engine is what is wrong."""

import contextlib

from golutra_py import __version__
from golutra_py.client.connection import Client
from golutra_py.protocol.errors import RefusedError, as_detail
from golutra_py.protocol.findings import Finding, examine_folder, finding
from golutra_py.protocol.handshake import is_member
from golutra_py.protocol.locations import data_dir, log_dir
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.requests import Diagnose


async def diagnose(client: Client) -> list[Finding]:
    """Check the client's engine and its machine and, if that is another one, the way there."""
    findings = []
    if client.far:
        try:
            findings.append(finding("ssh", "ok", f"{client.host}, {await client.far.round_trip_s() * 1000:.0f} ms"))
        except RefusedError as error:
            return [finding("ssh", "problem", as_detail(error))]
    try:
        return findings + await client.call(Diagnose())
    except RefusedError as error:
        problem = finding(Phrase.SUBJECT_ENGINE, "problem", as_detail(error))
    if client.far or is_member():
        return [*findings, problem]
    findings = [finding("golutra-py", "ok", __version__), problem]
    for subject, folder in ((Phrase.SUBJECT_DATA_FOLDER, data_dir), (Phrase.SUBJECT_LOGS, log_dir)):
        with contextlib.suppress(OSError):
            findings.append(examine_folder(subject, folder()))
    return findings
