"""The checked-in schema describes what the engine takes and sends."""

import json

from jsonschema import validate

from tests.protocol_schema import SCHEMA_FILE, schema

CHECKED_IN = json.loads(SCHEMA_FILE.read_text("utf-8"))


def test_it_is_up_to_date():
    assert schema() == CHECKED_IN, "Run `make schema`."


def test_a_real_request_and_its_result_fit_it(bare_world):
    bare_world.add("sh", "shell")
    body = {"path": str(bare_world.project)}
    status, result = bare_world.post("/v1/app/OpenWorkspace", json.dumps(body).encode())
    assert status == 200
    described, definitions = CHECKED_IN["requests"]["OpenWorkspace"], {"$defs": CHECKED_IN["$defs"]}
    validate(body, described["body"] | definitions)
    validate(json.loads(result), described["result"] | definitions)
