"""Reads Codex's catalogue of models."""

from golutra_py.agents.adapters.kit.listing import printed_by
from golutra_py.agents.adapters.kit.settings import setting_at
from golutra_py.agents.shapes import Shape, at, parse_json
from golutra_py.protocol.models import ListedModel


class _Level(Shape):
    effort: str


class _Model(Shape):
    slug: str
    visibility: str = "list"
    levels: list[_Level] = at("supported_reasoning_levels", default=[])


def listed_models(env: dict[str, str]) -> list[ListedModel]:
    models = _Model.list_of(setting_at(parse_json(printed_by("codex debug models", env)), "models"))
    shown = (one for one in models if one.visibility == "list")
    return [ListedModel(name=one.slug, efforts=[level.effort for level in one.levels]) for one in shown]
