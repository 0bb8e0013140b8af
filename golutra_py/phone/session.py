"""A device's session as its browser holds it: a cookie, and a token in each form."""

from starlette.datastructures import MutableHeaders
from starlette.requests import Request

from golutra_py.phone.keys import hashed
from golutra_py.storage.devices import DoorAddress

_SECURE_NAME = "__Host-golutra"  # a browser takes it only over https, and from no other host of the domain
_LASTS_S = 400 * 86400  # the most that browsers allow


def _local_name(address: DoorAddress) -> str:
    return f"golutra-{address.port}"  # cookies know no ports, and another engine may have a page here too


def session_of(request: Request, address: DoorAddress) -> str:
    return request.cookies.get(_SECURE_NAME) or request.cookies.get(_local_name(address), "")


def give_session(headers: MutableHeaders, session: str, address: DoorAddress, *, is_secure: bool) -> None:
    """Set the cookie. It is Lax, so that the link in an alert arrives with it."""
    name, secure = (_SECURE_NAME, "; Secure") if is_secure else (_local_name(address), "")
    headers.append("Set-Cookie", f"{name}={session}; Path=/; Max-Age={_LASTS_S}; HttpOnly; SameSite=Lax{secure}")


def keep_session(headers: MutableHeaders, request: Request, address: DoorAddress) -> None:
    """Set the request's cookie again, so that it does not lapse on a device that is in use."""
    give_session(headers, request.state.session, address, is_secure=bool(request.cookies.get(_SECURE_NAME)))


def form_token(session: str) -> str:
    """Return what a form must hold. Neither the session nor its stored hash follows from it."""
    return hashed(f"form {session}")
