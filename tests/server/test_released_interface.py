"""Programs that were written against the release find all that they used."""

import json
import pkgutil
from pathlib import Path

from tests.server import interface

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())


def takes_the_old_calls(old, new):
    positions = [[one.strip("=") for one in listed if one[0] != "*"] for listed in (old, new)]
    names = [{one.strip("*=") for one in listed} for listed in (old, new)]
    required = [{one.strip("*") for one in listed if one[-1] != "="} for listed in (old, new)]
    return positions[1][: len(positions[0])] == positions[0] and names[0] <= names[1] and required[1] <= required[0]


def test_every_released_name_takes_the_same_arguments():
    broken = {}
    for name, old in RELEASED["names"].items():
        try:
            new = interface.parameters(pkgutil.resolve_name(name))
        except (ImportError, AttributeError):
            broken[name] = "gone"
        else:
            if not takes_the_old_calls(old, new):
                broken[name] = (old, new)
    assert broken == {}


def test_every_released_route_is_served():
    assert set(RELEASED["routes"]) - set(interface.routes()) == set()
