"""The pages that a device reads. Reading changes nothing."""

import asyncio

from starlette.requests import Request
from starlette.responses import Response

from golutra_py.phone import texts
from golutra_py.phone.desk import Desk
from golutra_py.phone.rendering import Renderer
from golutra_py.protocol import requests
from golutra_py.protocol.attention import ListAttention
from golutra_py.protocol.changes import ListChanges, Scope
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.tasks import Attempt, GetTask, best_first

_MESSAGES = 20


def _number(request: Request, name: str) -> int:
    """Return a number of the query, or 0."""
    given = request.query_params.get(name, "")
    return int(given) if given.isdecimal() and len(given) < 18 else 0


class Views:
    def __init__(self, desk: Desk, renderer: Renderer) -> None:
        self._desk = desk
        self._renderer = renderer

    async def needs_you(self, request: Request) -> Response:
        return await self._page(request, "needs", skipped=_number(request, "from"))

    async def entry(self, request: Request) -> Response:
        return await self._page(request, "entry", key=request.path_params["key"])

    async def team(self, request: Request) -> Response:
        recent = await self._desk.call(requests.ListWorkspaces())
        chosen = _number(request, "workspace") or (recent[0].id if recent else 0)
        return await self._page(request, "team", team=self._desk.team(WorkspaceId(chosen)) if chosen else None)

    async def chat(self, request: Request) -> Response:
        chat, before = self._desk.conversation(request.path_params["conversation_id"]), _number(request, "before")
        listing = requests.ListMessages(conversation_id=chat.id, before=before or None, limit=_MESSAGES + 1)
        messages = await self._desk.call(listing)
        return await self._page(
            request,
            "chat",
            chat=chat,
            members=self._desk.members(chat.workspace_id),
            messages=messages[-_MESSAGES:],
            has_earlier=len(messages) > _MESSAGES,
            is_latest=not before,
            takes_messages=self._desk.takes_messages(chat),
        )

    async def message(self, request: Request) -> Response:
        message, *_ = await self._desk.call(requests.GetThread(message_id=request.path_params["message_id"]))
        pages = texts.parts_of(message.text)
        at = min(_number(request, "page"), len(pages) - 1)
        return await self._page(request, "message", message=message, pages=pages, at=at)

    async def task(self, request: Request) -> Response:
        task = await self._desk.call(GetTask(task_id=request.path_params["task_id"]))
        attempts, chosen = best_first(task.attempts), _number(request, "attempt")
        attempt = next((one for one in attempts if one.id == chosen), attempts[0] if attempts else None)
        # Read after the task, so that the commit which Accept names is never newer than the diff.
        try:
            pages, trouble = await self._diff_of(attempt), None
        except RefusedError as error:
            pages, trouble = [], error.code or str(error)
        return await self._page(
            request,
            "task",
            task=task,
            attempts=attempts,
            attempt=attempt,
            shown_commit=request.query_params.get("shown", "")[:64] or (attempt and attempt.new_commit),
            pages=pages,
            at=max(0, min(_number(request, "page"), len(pages) - 1)),
            trouble=trouble,
        )

    async def _diff_of(self, attempt: Attempt | None) -> list[list[texts.Line]]:
        if not (attempt and attempt.new_commit):
            return []
        found = await self._desk.call(ListChanges(scope=Scope(kind="attempt", attempt_id=attempt.id), with_patch=True))
        return await asyncio.to_thread(texts.diff_pages, found.patch or "")

    async def _page(self, request: Request, template: str, **values: object) -> Response:
        """Render a page, with what each has: the entries that wait, and the names of the workspaces."""
        entries = await self._desk.call(ListAttention())
        workspaces = {one.id: one.name for one in await self._desk.call(requests.ListWorkspaces())}
        questions = {one.key: one.member.question for one in entries if one.member and one.member.question}
        lasting = {key: self._desk.lasting_choices(question) for key, question in questions.items()}
        values |= {"entries": entries, "workspaces": workspaces, "lasting": lasting}
        return await self._renderer.page(request, template, **values)
