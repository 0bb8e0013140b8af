"""The phone page's routes."""

import logging

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from golutra_py.phone.actions import Actions
from golutra_py.phone.assets import Assets
from golutra_py.phone.desk import Desk
from golutra_py.phone.guard import PhoneGuard
from golutra_py.phone.keys import Keys
from golutra_py.phone.live import Live
from golutra_py.phone.pairing import PairingPage
from golutra_py.phone.rendering import Renderer
from golutra_py.phone.views import Views
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase

log = logging.getLogger(__name__)


def create_page(desk: Desk, keys: Keys) -> Starlette:
    renderer = Renderer(desk)
    views, actions, pairing = Views(desk, renderer), Actions(desk), PairingPage(keys, renderer)

    async def explain(request: Request, error: Exception) -> Response:
        match error:
            case RefusedError():
                return await renderer.notice(request, error.http_status, error.code or str(error))
            case HTTPException():
                return await renderer.refusal(request, error.status_code, "no_page")
            case ValidationError() | OverflowError():
                return await renderer.refusal(request, 422, "bad_request")
        log.error("Unexpected failure in the phone page", exc_info=error)
        return await renderer.notice(request, 500, Phrase.UNEXPECTED.code())

    page = Starlette(
        routes=[
            Route("/static/{name}", Assets().serve),
            Route("/pair", pairing.show),
            Route("/pair", pairing.pair, methods=["POST"]),
            Route("/", views.needs_you),
            Route("/live", Live(desk, keys).stream),
            Route("/needs/{key}", views.entry),
            Route("/needs/{key}/act", actions.act, methods=["POST"]),
            Route("/needs/{key}/reply", actions.reply, methods=["POST"]),
            Route("/team", views.team),
            Route("/workspaces/{workspace_id:int}/stop", actions.stop_all, methods=["POST"]),
            Route("/members/{member_id:int}/answer", actions.answer, methods=["POST"]),
            Route("/members/{member_id:int}/stop", actions.stop, methods=["POST"]),
            Route("/chats/{conversation_id:int}", views.chat),
            Route("/chats/{conversation_id:int}/send", actions.send, methods=["POST"]),
            Route("/chats/{conversation_id:int}/read", actions.mark_read, methods=["POST"]),
            Route("/messages/{message_id:int}", views.message),
            Route("/tasks/{task_id:int}", views.task),
            Route("/tasks/{task_id:int}/accept", actions.accept, methods=["POST"]),
        ],
        middleware=[Middleware(PhoneGuard, keys, renderer, explain)],
        exception_handlers={HTTPException: explain},
    )
    page.router.redirect_slashes = False  # it would name this listener, not the proxy
    return page
