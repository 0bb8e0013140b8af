"""Reads OpenCode's list of models, in which each name is followed by a JSON object."""

import re

from golutra_py.agents.adapters.kit.listing import printed_by
from golutra_py.agents.adapters.kit.settings import table_at
from golutra_py.agents.shapes import parse_json
from golutra_py.protocol.models import ListedModel

_ENTRY = re.compile(r"^(\S+/.+)\n(\{\n(?: .*\n)*\})$", re.MULTILINE)


def listed_models(env: dict[str, str]) -> list[ListedModel]:
    entries = _ENTRY.findall(printed_by("opencode models --verbose", env))
    return [ListedModel(name=name, efforts=list(table_at(parse_json(facts), "variants"))) for name, facts in entries]
