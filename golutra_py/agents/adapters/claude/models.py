"""Asks Claude Code for its models, as its SDK does. Bare, it runs no hook and no MCP server."""

import json

from golutra_py.agents.adapters.kit.listing import printed_by
from golutra_py.agents.adapters.kit.settings import setting_at
from golutra_py.agents.shapes import Shape, at, parse_json
from golutra_py.protocol.models import ListedModel

_COMMAND = "claude -p --bare --no-session-persistence --verbose --input-format stream-json --output-format stream-json"
_REQUEST = {"type": "control_request", "request_id": "models", "request": {"subtype": "initialize"}}


class _Model(Shape):
    value: str
    efforts: list[str] = at("supportedEffortLevels", default=[])


def listed_models(env: dict[str, str]) -> list[ListedModel]:
    answers = map(parse_json, printed_by(_COMMAND, env, json.dumps(_REQUEST) + "\n").split("\n"))
    models = (one for answer in answers for one in _Model.list_of(setting_at(answer, "response", "response", "models")))
    return [ListedModel(name=one.value, efforts=one.efforts) for one in models]
