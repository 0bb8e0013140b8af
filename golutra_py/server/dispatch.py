"""Finds the handler of a request, and keeps members to the few requests that are open to them."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, get_type_hints

from golutra_py.protocol.errors import ForbiddenError, NotFoundError
from golutra_py.protocol.ids import WorkspaceId
from golutra_py.protocol.requests import Request
from golutra_py.server.engine import Engine
from golutra_py.server.guard import Caller

Handler = TypeVar("Handler", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Route:
    request: type[Request[Any]]
    handler: Callable[..., Any]
    open_to_members: bool


_ROUTES: dict[str, _Route] = {}


def handles(handler: Handler) -> Handler:
    """Registers `handler(engine, request)` for the class that `request` is annotated with.

    Only a handler that also takes `caller` is open to members' tokens, and it must limit what they can do.
    It returns the request's result, or that result's JSON as bytes.
    """
    hints = get_type_hints(handler)
    _ROUTES[hints["request"].__name__] = _Route(hints["request"], handler, "caller" in hints)
    return handler


async def dispatch(engine: Engine, caller: Caller, name: str, body: bytes) -> bytes:
    route = _ROUTES.get(name)
    if route is None:
        raise NotFoundError(f"The engine does not know {name}. Run `golutra-py stop` if it is from an older release.")
    if caller.member_id is not None and not route.open_to_members:
        raise ForbiddenError("Only the user can do this, not a member.")
    result = route.handler(engine, route.request.model_validate_json(body), *[caller] * route.open_to_members)
    result = await result if inspect.isawaitable(result) else result
    return result if isinstance(result, bytes) else route.request.result_type().dump_json(result)


def workspace_of(engine: Engine, caller: Caller) -> WorkspaceId | None:
    """Return the workspace that a member is kept to, or None for the user."""
    return None if caller.member_id is None else engine.store.members.get(caller.member_id).workspace_id


def require_own_workspace(engine: Engine, caller: Caller, workspace_id: WorkspaceId) -> None:
    if workspace_of(engine, caller) not in (None, workspace_id):
        raise ForbiddenError("A member can only see its own workspace.")
