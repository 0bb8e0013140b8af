"""Packs this very program as a wheel that does not ask for Qt, be it a checkout, a pip install or a bundle."""

import base64
import csv
import hashlib
import io
import tomllib
import zipfile
from pathlib import Path
from typing import Any

from golutra_py import __version__
from golutra_py.frozen import IS_FROZEN
from golutra_py.protocol.locations import resource_dir

WHEEL_NAME = f"golutra_py-{__version__}-py3-none-any.whl"
_INFO = f"golutra_py-{__version__}.dist-info"
_WINDOW_ONLY = ("pyside6", "qasync")
# These lie beside the resources in every form of the program.
_PROJECT_FILE, _PINS_FILE = "pyproject.toml", "constraints.txt"


def pins() -> bytes:
    """Return pip's constraints: the version of each library that this release was tested with."""
    return _as_on_unix(resource_dir().with_name(_PINS_FILE))


def engine_requirements() -> list[str]:
    return [one for one in _project()["dependencies"] if not one.lower().startswith(_WINDOW_ONLY)]


def build_wheel() -> bytes:
    files = _package_files() | _metadata_files()
    record = io.StringIO()
    csv.writer(record, lineterminator="\n").writerows(
        [*((name, _digest(data), len(data)) for name, data in files.items()), (f"{_INFO}/RECORD", "", "")]
    )
    files[f"{_INFO}/RECORD"] = record.getvalue().encode()
    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return wheel.getvalue()


def _package_files() -> dict[str, bytes]:
    resources = resource_dir()
    # A bundle runs on compiled modules, and carries the source for this purpose (packaging/golutra-py.spec).
    source = resources.with_name("source") if IS_FROZEN else Path(__file__).parents[2]
    found = {
        **{file.relative_to(source): file for file in source.rglob("*.py")},
        **{file.relative_to(resources.parent): file for file in resources.rglob("*") if file.is_file()},
        **{Path(name): resources.with_name(name) for name in (_PROJECT_FILE, _PINS_FILE)},
    }
    return {
        f"golutra_py/{name.as_posix()}": _as_on_unix(file)
        for name, file in sorted(found.items())
        if "__pycache__" not in name.parts
    }


def _metadata_files() -> dict[str, bytes]:
    project = _project()
    texts = {
        "METADATA": [
            "Metadata-Version: 2.1",
            f"Name: {project['name']}",
            f"Version: {__version__}",
            f"Requires-Python: {project['requires-python']}",
            *(f"Requires-Dist: {requirement}" for requirement in engine_requirements()),
        ],
        "WHEEL": ["Wheel-Version: 1.0", "Generator: golutra-py", "Root-Is-Purelib: true", "Tag: py3-none-any"],
    }
    return {f"{_INFO}/{name}": "".join(f"{line}\n" for line in lines).encode() for name, lines in texts.items()}


def _project() -> dict[str, Any]:
    project: dict[str, Any] = tomllib.loads(resource_dir().with_name(_PROJECT_FILE).read_text("utf-8"))["project"]
    return project


def _as_on_unix(file: Path) -> bytes:
    """Return a file's content, and a text's with LF: git on Windows checks out CRLF, which breaks a shell script."""
    data = file.read_bytes()
    return data if b"\0" in data else data.replace(b"\r\n", b"\n")


def _digest(data: bytes) -> str:
    return "sha256=" + base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
