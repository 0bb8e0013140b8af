"""The page's forms. Each becomes one request to the engine."""

import asyncio
from typing import Any

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from golutra_py.phone.desk import Desk
from golutra_py.phone.keys import hashed
from golutra_py.protocol import attention, requests, tasks

_REMEMBERED_FORMS = 1000


def _fingerprint(http: Request) -> str:
    """Return what is the same when a form is sent again. Its field `once` tells it from a new one with those words."""
    return hashed(repr((http.scope["path"], http.state.form.multi_items())))


def _filled(kind: type[requests.Request[Any]], http: Request, *names: str, **more: object) -> requests.Request[Any]:
    """Return a request with the ids of the path, and of the form only the named fields."""
    fields = {name: http.state.form.get(name, "") for name in names}
    return kind.model_validate(http.path_params | fields | more)


class Actions:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._sent: dict[str, asyncio.Task[object]] = {}

    async def act(self, http: Request) -> Response:
        return await self._once(http, _filled(attention.ActOnAttention, http, "action"), "/")

    async def reply(self, http: Request) -> Response:
        return await self._once(http, _filled(attention.ReplyToAttention, http, "text"), "/")

    async def answer(self, http: Request) -> Response:
        form = http.state.form
        choices = form.getlist("choice") + (form.getlist("choice_for_words") if form.get("words", "").strip() else [])
        first, *more = choices or [None]
        request = _filled(requests.AnswerQuestion, http, "question_id", "words", choice=first, more_choices=more)
        return await self._once(http, request, "/")

    async def stop(self, http: Request) -> Response:
        return await self._once(http, _filled(requests.ControlMember, http, action="interrupt"), "/team")

    async def stop_all(self, http: Request) -> Response:
        return await self._once(http, _filled(requests.StopAll, http), "/team")

    async def send(self, http: Request) -> Response:
        request = _filled(requests.SendMessage, http, "text", key=_fingerprint(http), picks_lead=True)
        return await self._once(http, request, f"/chats/{http.path_params['conversation_id']}")

    async def mark_read(self, http: Request) -> Response:
        request = _filled(requests.MarkRead, http, "up_to")
        return await self._once(http, request, f"/chats/{http.path_params['conversation_id']}")

    async def accept(self, http: Request) -> Response:
        request = _filled(tasks.AcceptTask, http, "member_id", "shown_commit")
        return await self._once(http, request, f"/tasks/{http.path_params['task_id']}")

    async def _once(self, http: Request, request: requests.Request[Any], then: str) -> Response:
        """Make the request. A form that comes again shares the first one's outcome, unless that was a refusal."""
        key = _fingerprint(http)
        if key not in self._sent:
            self._sent[key] = asyncio.create_task(self._desk.call(request, confirmed="confirmed" in http.state.form))
            if len(self._sent) > _REMEMBERED_FORMS:
                del self._sent[next(iter(self._sent))]
        try:
            await self._sent[key]
        except Exception:
            self._sent.pop(key, None)
            raise
        return RedirectResponse(then, 303)
