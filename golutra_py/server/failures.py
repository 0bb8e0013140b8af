"""Turns whatever a route raises into an answer that says what went wrong."""

import contextlib
import errno
import json
import logging
import sqlite3
from pathlib import Path

from pydantic import ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import JSONResponse
from starlette.status import WS_1011_INTERNAL_ERROR
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from golutra_py.protocol.errors import RefusedError, describe_invalid
from golutra_py.protocol.locations import config_dir, data_dir
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.storage.database import is_disk_error

log = logging.getLogger(__name__)

_DISK_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EIO)


class ExplainFailures:
    """Middleware that answers a failed request with the reason, and closes a failed socket as an internal error."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        accepted = False

        async def watch(message: Message) -> None:
            nonlocal accepted
            accepted |= message["type"] == "websocket.accept"
            await send(message)

        try:
            await self._app(scope, receive, watch)
        except ClientDisconnect:
            pass
        except Exception as error:
            response = await explain(HTTPConnection(scope), error)
            if not accepted:
                await response(scope, receive, send)
            else:
                with contextlib.suppress(RuntimeError, OSError):  # it is closed already
                    await send({"type": "websocket.close", "code": WS_1011_INTERNAL_ERROR})


async def explain(connection: HTTPConnection, error: Exception) -> JSONResponse:
    """Return the answer for an error, and log one that nobody expected."""
    match error:
        case RefusedError():
            return error_response(error.http_status, error.code or str(error))
        case ValidationError():
            return error_response(422, describe_invalid(error))
        case HTTPException():
            return error_response(error.status_code, error.detail)
        case OverflowError():
            return error_response(422, "A number is too large.")
        case OSError(errno=errno.ENAMETOOLONG):
            return error_response(422, "A path is too long.")
    if _is_about_the_disk(error):
        return error_response(507, Phrase.NOTHING_SAVED.code(str(error)))
    log.error("Unexpected failure in %s", connection.scope["path"], exc_info=error)
    # The system's own words help; those of any other exception may quote a secret.
    systems_words = str(error) if isinstance(error, OSError | sqlite3.OperationalError) else ""
    return error_response(500, Phrase.UNEXPECTED.code(systems_words))


def error_response(status: int, reason: str | Code) -> JSONResponse:
    code = reason.model_dump() if isinstance(reason, Code) else None
    return _AsciiResponse({"error": str(reason), "code": code}, status)


class _AsciiResponse(JSONResponse):
    """JSON with escapes, which can also quote a file name that is not valid text."""

    def render(self, content: object) -> bytes:
        return json.dumps(content).encode()


def _is_about_the_disk(error: Exception) -> bool:
    if isinstance(error, PermissionError) and isinstance(error.filename, str):
        return Path(error.filename).parent in (data_dir(), config_dir())
    if isinstance(error, OSError):
        return error.errno in _DISK_ERRNOS
    return is_disk_error(error)
