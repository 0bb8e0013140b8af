"""Knows which files are tests, and which decide what a check runs, so that work cannot quietly bend its own check."""

import json
import posixpath
import re
import tomllib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import tomli_w

from golutra_py.vcs.checkout import Checkout
from golutra_py.vcs.diffs import Difference
from golutra_py.vcs.object_store import Entry

_TEST = re.compile(
    r"""(^|/)(tests?|specs?|__tests__|__snapshots__|__mocks__|testdata|fixtures|expected|goldens?|e2e|cypress)/
    |(^|/)(tests?[_-][^/]*|tests?\.\w+|[^/]*[._-](tests?|spec|cy)\.[^/]+|[^/]*(?-i:Tests?|Spec|IT)\.\w+)$""",
    re.VERBOSE | re.IGNORECASE,
)
_DECIDES = re.compile(
    r"""(^|/)(
        (GNU)?makefile|[^/]*\.mk|\.?justfile|taskfile\.ya?ml|rakefile|CMakeLists\.txt|pom\.xml|[^/]*\.gradle(\.kts)?
        |conftest\.py|(site|user)customize\.py|[^/]*\.pth|tests?/(.*/)?__init__\.py|noxfile\.py|tox\.(ini|toml)
        |\.?pytest\.(ini|toml)|setup\.cfg|pyproject\.toml|\.?mypy\.ini|\.?ruff\.toml|\.flake8|\.?pylintrc|\.coveragerc
        |package\.json|deno\.jsonc?|\.npmrc|turbo\.json|biome\.jsonc?|tsconfig[^/]*\.json|\.pre-commit-config\.yaml
        |(jest|vitest|vite|playwright|cypress|karma|ava|eslint|babel)\.(config|conf|setup|workspace)\.\w+
        |\.(mocharc|eslint|prettier|nycrc|c8rc|golangci|rubocop)[^/]*|\.rspec|phpunit\.xml[^/]*
        |Cargo\.toml|\.cargo/config[^/]*
    )$""",
    re.VERBOSE | re.IGNORECASE,
)
# A word that a command line runs, or takes its orders from, as against one that it merely looks at.
_RUN = re.compile(
    r"""(?: (?:^|[;&|(]|\bthen\b|\bdo\b|":\s*") \s* @? (?:\w+=\S*\s+)* (?:\.\s+)?
          | (?: \b(?:(?:ba|z|da)?sh|python[\d.]*|node|tsx|ruby|perl|php|pwsh|source|include|exec|run)
                \s+(?:-[a-bd-ln-z]+\s+)*
              | \b(?:make|just)\s+-f\s+ | \s(?:-c|--config|--rcfile|--require)[\s=] )
        ) ["']? (?=([\w./-]+))""",
    re.VERBOSE | re.MULTILINE,
)
_RUNNER = re.compile(
    r"(^|/)(scripts?|tools|bin|\.?ci)/|\.(sh|bash|mk|ps1)$|(test|check|lint|verify)[^/]*$", re.IGNORECASE
)
_RUST_TESTS = re.compile(rb"^#\[cfg\(test\)\]\s*mod \w+ \{.*", re.MULTILINE | re.DOTALL)
_SCRIPT_BYTES = 200_000
_PACKAGE_KEYS = {
    "scripts",
    "jest",
    "mocha",
    "ava",
    "vitest",
    "tap",
    "nyc",
    "c8",
    "eslintConfig",
    "eslintIgnore",
    "config",
}
_PACKAGING_TOOLS = {"poetry", "uv", "setuptools", "setuptools_scm", "flit", "maturin"}


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


async def tests_of(checkout: Checkout, base: str, commit: str) -> dict[str, Entry | None]:
    """Return the test files that a commit adds or changes."""
    return {one.path: one.new for one in await checkout.differences(base, commit) if one.new and is_test(one.path)}


async def with_bases_check(
    checkout: Checkout, base: str, tree: str, command: str, subfolder: str, own_paths: list[str]
) -> tuple[str, list[str]] | None:
    """Return the tree with the base's tests and deciding files, and those of them that the work has changed.

    None if there are none: work that only adds tests changes nothing of what was checked before.
    """
    own = set(own_paths)
    differences = [one for one in await checkout.differences(base, tree) if one.path in own]
    run = await _files_run_by(checkout, base, command, subfolder, [one.path for one in differences if one.old])
    modules = tuple(posixpath.join(subfolder, name) for name in re.findall(r"\s-m\s*(\w+)", command))
    entries: dict[str, Entry | None] = {}
    for one in differences:
        hides_a_module = one.old is None and (
            one.path.removesuffix(".py") in modules or posixpath.dirname(one.path) in modules
        )
        decides = hides_a_module or one.path in run or _DECIDES.search(one.path) or (one.old and is_test(one.path))
        decides = (
            decides or (one.old and one.path.endswith(".rs")) or (not one.new and one.path.endswith("/__init__.py"))
        )
        if decides and (entry := await _bases_version(checkout, one)) != one.new:
            entries[one.path] = entry
    only_adds = all(one.old is None for one in differences if one.path in entries)
    if not entries or (only_adds and run.isdisjoint(entries) and not await _has_tests(checkout, base)):
        return None
    # New tests may need what was just taken back, such as a fixture.
    new_tests = [one.path for one in differences if one.old is None and is_test(one.path)]
    unnamed = [path for path in new_tests if PurePosixPath(path).stem not in command]
    return await checkout.with_entries(tree, dict.fromkeys(unnamed) | entries), sorted(entries)


async def _has_tests(checkout: Checkout, commit: str) -> bool:
    return any(map(is_test, await checkout.paths("ls-tree", "-r", "--name-only", "--full-tree", commit)))


async def _files_run_by(checkout: Checkout, base: str, command: str, subfolder: str, changed: list[str]) -> set[str]:
    """Return the files that the command runs, and the scripts that those and the project's recipes run in turn.

    A `changed` file that looks like a script also counts if it is merely named, however that is reached.
    """

    def mentioned_in(text: str) -> set[str]:
        words = set(re.findall(r"[\w.-]+", text))
        return {
            path
            for path in changed
            if _RUNNER.search(path)
            and not words.isdisjoint((posixpath.basename(path), path.removesuffix(".py").replace("/", ".")))
        }

    def named_in(text: str) -> set[str]:
        return {posixpath.normpath(posixpath.join(subfolder, word)) for word in _RUN.findall(text)}

    found = named_in(command) | mentioned_in(command)
    unread = [
        *found,
        *(posixpath.join(subfolder, name) for name in ("Makefile", "justfile", "package.json", "tox.ini")),
    ]
    for path in unread:
        text = (await checkout.content(f"{base}:{path}"))[:_SCRIPT_BYTES].decode(errors="replace")
        scripts = {one for one in named_in(text) - found if _RUNNER.search(one) and re.search("[./]", one)}
        scripts |= mentioned_in(text) - found
        found |= scripts
        unread += scripts
    return found


async def _bases_version(checkout: Checkout, one: Difference) -> Entry | None:
    """Return the base's version of a file. A manifest keeps all but the check's part, such as new dependencies."""
    name = PurePosixPath(one.path).name
    if name.endswith(".rs") and one.old and not is_test(one.path):
        return await _with_bases_unit_tests(checkout, one.old, one.new)
    if name not in _MANIFESTS or one.new is None:
        return one.old
    parse, blend, write = _MANIFESTS[name]
    try:
        old = parse((await checkout.content(one.old.id)).decode("utf-8-sig")) if one.old else {}
        new = parse((await checkout.content(one.new.id)).decode("utf-8-sig"))
        if (blended := blend(old, new)) == new:
            return one.new
    except (ValueError, AttributeError):
        return one.old
    return Entry(one.new.mode, await checkout.git("hash-object", "-w", "--stdin", stdin=write(blended).encode()))


async def _with_bases_unit_tests(checkout: Checkout, old: Entry, new: Entry | None) -> Entry | None:
    """Return a Rust file with the module of tests that the base has at its end."""
    if new is None or not (tests := _RUST_TESTS.search(await checkout.content(old.id))):
        return new
    code = _RUST_TESTS.sub(b"", await checkout.content(new.id))
    return Entry(new.mode, await checkout.git("hash-object", "-w", "--stdin", stdin=code + tests[0]))


Table = dict[str, Any]


def _mixed(old: Table, new: Table, is_the_checks: Callable[[str], bool]) -> Table:
    kept = {key: value for key, value in new.items() if not is_the_checks(key)}
    return kept | {key: value for key, value in old.items() if is_the_checks(key)}


def _blend_pyproject(old: Table, new: Table) -> Table:
    tools = _mixed(old.get("tool", {}), new.get("tool", {}), lambda tool: tool not in _PACKAGING_TOOLS)
    return {key: value for key, value in new.items() if key != "tool"} | ({"tool": tools} if tools else {})


_MANIFESTS: dict[str, tuple[Callable[[str], Table], Callable[[Table, Table], Table], Callable[[Table], str]]] = {
    "package.json": (json.loads, lambda old, new: _mixed(old, new, _PACKAGE_KEYS.__contains__), json.dumps),
    "pyproject.toml": (tomllib.loads, _blend_pyproject, tomli_w.dumps),
    "Cargo.toml": (
        tomllib.loads,
        lambda old, new: _mixed(old, new, lambda key: "dependencies" not in key),
        tomli_w.dumps,
    ),
}
