"""`golutra-py far-end`, which a client runs over ssh to find or start this machine's engine.

Clients of other releases run it too, so its arguments and the fields of its report never change.
"""

import asyncio
from contextlib import closing
from pathlib import Path

from pydantic import BaseModel

from golutra_py import __version__
from golutra_py.client.launcher import RunningEngine, reach_engine
from golutra_py.client.remote.relay import PORT_FILE
from golutra_py.protocol.errors import EngineNotRunningError, EngineUnavailableError, as_detail
from golutra_py.protocol.files import write_private
from golutra_py.protocol.handshake import PROTOCOL
from golutra_py.protocol.http_client import HttpClient
from golutra_py.protocol.phrases import Code

REPORT_MARK = "golutra-py-report "


class Report(BaseModel, defer_build=True):
    version: str  # of the program, which may have been upgraded under a running engine
    protocol: int
    engine: RunningEngine | None = None
    crashed: bool = False
    problem: Code | str | None = None


def print_report(folder: str, start_for_protocol: int | None) -> None:
    """Print what runs here, and point the folder's relay at it. An engine is started only for our own protocol."""
    report = asyncio.run(_report(start=start_for_protocol == PROTOCOL))
    if report.engine:
        write_private(Path(folder, PORT_FILE), report.engine.address.url.rpartition(":")[2])
    print(REPORT_MARK + report.model_dump_json())


async def _report(*, start: bool) -> Report:
    report = Report(version=__version__, protocol=PROTOCOL)
    with closing(HttpClient()) as http:
        try:
            report.engine = await reach_engine(http, start=start)
        except EngineNotRunningError as error:
            report.crashed = error.crashed
        except EngineUnavailableError as error:
            report.problem = as_detail(error)
    return report
