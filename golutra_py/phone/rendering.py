"""Fills the page's templates, in the user's language."""

import asyncio
import secrets
import tomllib
from datetime import UTC, datetime
from functools import cache

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.ext import ExprStmtExtension
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from golutra_py.phone import texts
from golutra_py.phone.desk import Desk
from golutra_py.phone.session import form_token
from golutra_py.protocol.locations import resource_dir
from golutra_py.protocol.phrases import Code, Phrase
from golutra_py.protocol.translations import phrase_translator


def _minutes_since(moment: datetime) -> int:
    return max(0, int((datetime.now(UTC) - moment).total_seconds() // 60))


@cache
def _environment(language: str) -> Environment:
    """Return the templates. `_` gives the page's own words, and the filter `worded` the engine's."""
    folder, translate = resource_dir() / "phone", phrase_translator(language)
    words = {} if language == "en" else tomllib.loads((folder / f"{language}.toml").read_text("utf-8"))

    def in_language(english: str, **blanks: object) -> str:
        return str(words.get(english, english)).format_map(blanks)

    environment = Environment(
        loader=FileSystemLoader(folder / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=[ExprStmtExtension],
    )
    environment.globals |= {
        "_": in_language,
        "language": language.replace("_", "-"),
        "Phrase": Phrase,
        "Budget": texts.Budget,
    }
    environment.filters |= {
        "worded": lambda code: code.worded(translate) if isinstance(code, Code) else code or "",
        "sentence": lambda code: code.sentence(translate),
        "detail": lambda code: code.worded_detail(translate),
        "minutes_since": _minutes_since,
        **{
            one.__name__: one
            for one in (
                texts.markdown,
                texts.whole_markdown,
                texts.visible,
                texts.clipped,
                texts.tail,
                texts.diff_lines,
            )
        },
    }
    return environment


class Renderer:
    """Renders in a thread, since the loop that serves the terminals must not wait for a long reply's Markdown."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    async def page(self, request: Request, template: str, status: int = 200, /, **values: object) -> Response:
        session, language = request.state.session, self._desk.language
        values |= {"token": form_token(session) if session else None, "once": secrets.token_urlsafe(9)}

        def render() -> str:
            return _environment(language).get_template(f"{template}.html").render(values)

        return HTMLResponse(await asyncio.to_thread(render), status)

    async def notice(self, request: Request, status: int, reason: Code | str) -> Response:
        """Return a page with the engine's reason for a refusal."""
        return await self.page(request, "notice", status, reason=reason, why=None)

    async def refusal(self, request: Request, status: int, why: str) -> Response:
        """Return a page with one of the sentences that `notice.html` has."""
        return await self.page(request, "notice", status, reason=None, why=why)
