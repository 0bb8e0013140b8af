"""The page's style, script, icons and manifest."""

import tomllib

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from golutra_py.protocol.locations import resource_dir

_TYPES = {
    "page.css": "text/css",
    "page.js": "text/javascript",
    "icon.png": "image/png",
    "manifest.json": "application/manifest+json",
}


class Assets:
    """Holds them in memory. They say nothing of the user, and the pairing page needs them, so they take no session."""

    def __init__(self) -> None:
        self._files = {name: (resource_dir() / "phone" / name).read_bytes() for name in _TYPES}
        self._files["page.css"] += _colours().encode()

    async def serve(self, request: Request) -> Response:
        if (name := request.path_params["name"]) not in self._files:
            raise HTTPException(404)
        return Response(self._files[name], media_type=_TYPES[name])


def _colours() -> str:
    """Return the window's colours as variables of the style."""
    themes = tomllib.loads((resource_dir() / "themes/tokens.toml").read_text("utf-8"))
    rules = {}
    for theme, colours in themes.items():
        colours |= {f"avatar{at}": colour for at, colour in enumerate(colours.pop("avatars"))}
        rules[theme] = ":root{" + "".join(f"--{name}:{colour};" for name, colour in colours.items()) + "}"
    return f"{rules['light']}\n@media (prefers-color-scheme: dark){{{rules['dark']}}}\n"
