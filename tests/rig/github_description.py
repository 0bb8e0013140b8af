"""GitHub's published OpenAPI description: it judges the stand-in's traffic, and fills in its answers."""

import functools
import json
import re
from pathlib import Path

from jsonschema import Draft4Validator, validators

FILE = Path(__file__).parents[2] / ".tools/github/api.github.com.json"
_FILLERS = {"integer": 0, "number": 0, "boolean": False, "array": [], "string": "2026-01-01T00:00:00Z"}


def _nullable(check):
    def allowing_null(validator, value, instance, schema):
        return () if instance is None and schema.get("nullable") else check(validator, value, instance, schema)

    return allowing_null


Validator = validators.extend(
    Draft4Validator, {name: _nullable(Draft4Validator.VALIDATORS[name]) for name in ("type", "enum")}
)


@functools.cache
def description():
    return json.loads(FILE.read_bytes())


def resolved(node):
    while "$ref" in node:
        node = functools.reduce(dict.get, node["$ref"].split("/")[1:], description())
    return node


def validate(instance, schema):
    Validator({"allOf": [schema], "components": description()["components"]}).validate(instance)


def filled(schema, given):
    """Return what is `given` with all else that the schema requires. A field that it does not know is a mistake."""
    schema = resolved(schema)
    if choices := schema.get("oneOf") or schema.get("anyOf") or schema.get("allOf"):
        return filled(choices[0], given)
    if isinstance(given, list):
        return [filled(schema["items"], one) for one in given]
    if not isinstance(given, dict):
        return given
    properties = schema.get("properties", {})
    required = {name: _blank(properties[name]) for name in schema.get("required", ()) if name not in given}
    return required | {name: filled(properties[name], value) for name, value in given.items()}


def _blank(schema):
    schema = resolved(schema)
    if schema.get("nullable"):
        return None
    if "enum" in schema:
        return schema["enum"][0]
    return _FILLERS[schema["type"]] if schema.get("type") in _FILLERS else filled(schema, {})


class Operation:
    """One method on one path."""

    def __init__(self, method, template):
        self.method = method
        self.pattern = re.compile(re.sub(r"\{\w+\}", "([^/]+)", template))
        self._described = description()["paths"][template][method.lower()]

    def check_request(self, query, body):
        known = {one["name"]: one["schema"] for one in map(resolved, self._described.get("parameters", ()))}
        for name, value in query.items():
            validate(int(value) if known[name]["type"] == "integer" else value, known[name])
        if body is not None:
            schema = self._described["requestBody"]["content"]["application/json"]["schema"]
            assert body.keys() <= schema["properties"].keys()
            validate(body, schema)

    def answer(self, status, given):
        schema = resolved(self._described["responses"][str(status)])["content"]["application/json"]["schema"]
        validate(whole := filled(schema, given), schema)
        return whole
