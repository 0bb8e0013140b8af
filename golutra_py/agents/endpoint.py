"""Asks an endpoint which models it serves, and how much context it gives each.

A local server gives a model less than the model could hold, so only what the server has set up counts.
"""

import asyncio
import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from golutra_py.agents.adapter import Provider
from golutra_py.agents.adapters.kit.providers import Api
from golutra_py.agents.adapters.kit.settings import setting_at
from golutra_py.agents.shapes import Shape, at, parse_json
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import ListedModel
from golutra_py.protocol.phrases import Phrase
from golutra_py.shells.web import client_options

if TYPE_CHECKING:
    from httpx2 import AsyncClient

_LIMIT_S = 5
_OLLAMAS_SIZE = re.compile(r"^num_ctx +(\d{1,9})$", re.MULTILINE)


class _Served(Shape):
    id: str = at("id", "name")
    owned_by: str = ""
    # As OpenRouter and Ollama, vLLM, Groq, Anthropic and llama.cpp name it
    size: int = at("context_length", "max_model_len", "context_window", "max_input_tokens", "meta.n_ctx", default=0)
    loaded_context_length: int = 0


async def models_at(provider: Provider, api: Api, env: dict[str, str]) -> list[ListedModel]:
    """Return the endpoint's models, or refuse with the reason. The key follows no redirect."""
    base = provider.endpoint.rstrip("/")
    address = f"{base}/v1/models" if api == "anthropic" else f"{base}/models"
    httpx = await asyncio.to_thread(__import__, "httpx2")  # slow to import, and most engines never need it
    try:
        client: AsyncClient = await asyncio.to_thread(httpx.AsyncClient, **_options(provider, api, env))
        deadline = asyncio.get_running_loop().time() + _LIMIT_S
        async with client:
            async with asyncio.timeout_at(deadline):
                answer = await client.get(address)
            if answer.status_code in (401, 403):
                raise RefusedError(Phrase.ENDPOINT_WANTS_KEY.code(address=address))
            body = parse_json(answer.content)
            body = {"data": body} if isinstance(body, list) else body  # as Together AI answers
            if not (answer.is_success and isinstance(body, dict) and "data" in body):
                raise RefusedError(Phrase.NO_MODEL_LIST.code(f"HTTP {answer.status_code}", source=address))
            served = [one for one in _Served.list_of(body["data"]) if one.id.isprintable()]
            sizes = {one.id: one.size for one in served}
            with suppress(httpx.HTTPError, TimeoutError):  # a server that is loading a model may give only its list
                async with asyncio.timeout_at(deadline):
                    sizes |= await _sizes(client, base.removesuffix("/v1"), served)
    except (httpx.LocalProtocolError, UnicodeError):  # their words would quote the key
        raise RefusedError(Phrase.ENDPOINT_WANTS_KEY.code(address=address)) from None
    except (httpx.HTTPError, httpx.InvalidURL, OSError, ValueError, ExceptionGroup) as error:
        raise RefusedError(Phrase.ENDPOINT_SILENT.code(str(error), address=address)) from error
    return [ListedModel(name=one.id, context_size=max(sizes.get(one.id, 0), 0) or None) for one in served]


async def context_size_at(provider: Provider, api: Api, env: dict[str, str], model: str) -> int | None:
    """Return the model's context in tokens; None if the endpoint does not tell."""
    with suppress(RefusedError):
        sizes = {one.name: one.context_size for one in await models_at(provider, api, env)}
        return sizes.get(model) or sizes.get(f"{model}:latest")
    return None


def _options(provider: Provider, api: Api, env: dict[str, str]) -> dict[str, Any]:
    headers = {"Authorization": f"Bearer {provider.key}"}
    if api == "anthropic":
        headers |= {"x-api-key": provider.key, "anthropic-version": "2023-06-01"}
    return {"headers": headers, **client_options(provider.endpoint, env)}


async def _sizes(client: "AsyncClient", root: str, served: list[_Served]) -> dict[str, int]:
    """Return the sizes that a local server, which is known by its list, tells in an API of its own."""

    async def ask(path: str, key: str, body: object = None) -> Any:
        answer = await client.request("POST" if body else "GET", root + path, json=body)
        return setting_at(parse_json(answer.content), *key.split("."))

    owners = {one.owned_by for one in served}
    if "organization_owner" in owners:  # LM Studio
        return {one.id: one.loaded_context_length for one in _Served.list_of(await ask("/api/v0/models", "data"))}
    if owners == {"llamacpp"} and len(served) == 1 and not served[0].size:  # an older one
        size = await ask("/props", "default_generation_settings.n_ctx")
        return {served[0].id: size} if isinstance(size, int) else {}
    if all(":" in one.id for one in served) and isinstance(loaded := await ask("/api/ps", "models"), list):  # Ollama
        shown = await asyncio.gather(*(ask("/api/show", "parameters", {"model": one.id}) for one in served))
        found = zip(served, (_OLLAMAS_SIZE.search(str(parameters)) for parameters in shown), strict=True)
        return {one.id: int(size[1]) for one, size in found if size} | {
            one.id: one.size for one in _Served.list_of(loaded) if one.size
        }
    return {}
