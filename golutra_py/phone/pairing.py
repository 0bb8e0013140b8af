"""The page on which a link pairs a device."""

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from golutra_py.phone.keys import Keys, TooManyGuessesError, WrongLinkError
from golutra_py.phone.rendering import Renderer
from golutra_py.phone.session import give_session

_KINDS = ("iPhone", "iPad", "Android")


class PairingPage:
    def __init__(self, keys: Keys, renderer: Renderer) -> None:
        self._keys = keys
        self._renderer = renderer

    async def show(self, request: Request) -> Response:
        """Show the form. It spends nothing, so a messenger's preview does no harm."""
        name = next((kind for kind in _KINDS if kind in request.headers.get("user-agent", "")), "phone")
        return await self._renderer.page(request, "pair", name=name)

    async def pair(self, request: Request) -> Response:
        form = request.state.form
        try:
            session = self._keys.pair(form.get("link", "").rpartition("#")[2].strip(), form.get("name", ""))
        except WrongLinkError as error:
            return await self._renderer.refusal(request, error.http_status, "wrong_link")
        except TooManyGuessesError as error:
            return await self._renderer.refusal(request, error.http_status, "guesses")
        response, is_secure = RedirectResponse("/", 303), request.headers["origin"].startswith("https:")
        give_session(response.headers, session, self._keys.address, is_secure=is_secure)
        return response
