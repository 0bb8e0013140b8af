"""Lists the stable Python names and routes. Run with a release on PYTHONPATH, it prints that release's list."""

import ast
import importlib
import inspect
import json
import pkgutil

from pydantic import BaseModel


def modules():
    yield importlib.import_module("golutra_py.agents.adapter")
    for package in ("golutra_py.client", "golutra_py.protocol"):
        for module in pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}."):
            yield importlib.import_module(module.name)


def defined_in(body):
    """Yield the public names that these statements define, each with its statement."""
    for node in body:
        targets = getattr(node, "targets", None) or [getattr(node, "target", node)]
        for target in targets:
            for one in getattr(target, "elts", [target]):
                name = getattr(one, "id", None) or getattr(one, "name", "_")
                if not name.startswith("_"):
                    yield name, node


def parameters(thing):
    """Return a callable's parameters as `name`, `name=` if optional, and `*name` if given only by keyword."""
    try:
        found = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return []
    if inspect.isclass(thing) and issubclass(thing, BaseModel):
        return [f"*{name}{'' if field.is_required() else '='}" for name, field in thing.model_fields.items()]
    return [
        "*" * (one.kind is one.KEYWORD_ONLY) + one.name + "=" * (one.default is not one.empty)
        for one in found
        if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]


def names():
    listed = {}
    for module in modules():
        for name, node in defined_in(ast.parse(inspect.getsource(module)).body):
            thing = getattr(module, name)
            listed[f"{module.__name__}:{name}"] = parameters(thing)
            for member, _ in defined_in(node.body if isinstance(node, ast.ClassDef) else []):
                if hasattr(thing, member):
                    listed[f"{module.__name__}:{name}.{member}"] = parameters(getattr(thing, member))
    return listed


def routes():
    from golutra_py.server.app import create_app
    from golutra_py.server.dispatch import _ROUTES

    table = create_app(None).routes
    listed = [f"{method} {route.path}" for route in table for method in getattr(route, "methods", ["SOCKET"])]
    return sorted([*listed, *(f"POST /v1/app/{name}" for name in _ROUTES)])


if __name__ == "__main__":
    rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(taken)}" for name, taken in names().items())
    print(f'{{"routes": {json.dumps(routes(), indent=2)},\n"names": {{\n{rows}\n}}}}')
