"""Reads which models Pi has, and describes a profile's model to it."""

import re
from pathlib import Path

from golutra_py.agents.adapter import KEY_VARIABLE, Launch, Provider
from golutra_py.agents.adapters.kit.listing import printed_by
from golutra_py.agents.adapters.kit.settings import read_json, setting_at, table_at
from golutra_py.agents.record_file import Json
from golutra_py.agents.shapes import CamelShape
from golutra_py.protocol.models import ListedModel

PROVIDER = "golutra"
_ROW = re.compile(r"^(\S+) +(\S+) +[\d.]+[KM]? +\S+ +(yes|no) ", re.MULTILINE)  # provider, model, sizes, thinking
_REPLY_TOKENS = 16_384
# Pi keeps this much of a context unused. In a small one that would cut every reply to a single token.
_MARGIN_TOKENS, _SMALL_CONTEXT = 4096, 16_384


class _Declared(CamelShape):
    id: str
    context_window: int | None = None


def listed_models(env: dict[str, str]) -> list[ListedModel]:
    return [
        ListedModel(name=f"{provider}/{model}", efforts=None if thinks == "yes" else [])
        for provider, model, thinks in _ROW.findall(printed_by("pi --list-models", env))
    ]


def is_declared_without_size(folder: Path, model: str) -> bool:
    """Say whether the model is one of the user's own, to which Pi gives a size that the user has not."""
    providers = table_at(read_json(folder / "models.json"), "providers").values()
    declared = (one for provider in providers for one in _Declared.list_of(setting_at(provider, "models")))
    return any(one.id == model and one.context_window is None for one in declared)


def described(provider: Provider, launch: Launch) -> Json:
    size = provider.assumed_context_size
    model = {
        "id": launch.model,
        "name": launch.model,
        "reasoning": bool(launch.effort),
        "input": ["text", "image"],
        "cost": {"input": 0, "output": 0, "cacheRead": 0, "cacheWrite": 0},
        "contextWindow": size + _MARGIN_TOKENS if size <= _SMALL_CONTEXT else size,
        "maxTokens": min(size // 2, _REPLY_TOKENS),
        "compat": {"supportsDeveloperRole": False},  # which it would use for a model that reasons, and few servers know
    }
    return {
        "name": PROVIDER,
        "baseUrl": provider.endpoint,
        "apiKey": f"${KEY_VARIABLE}",
        "api": "openai-completions",
        "models": [model],
    }
