"""Brings resources/translations/zh_CN.ts up to date with the source, and compiles it: `make translations`.

Fill in what it lists, by hand or with `pyside6-linguist`, and run it again.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.roles import ROLES

ROOT = Path(__file__).parents[1]
CATALOGUE = ROOT / "resources/translations/zh_CN.ts"
# These reach `translate` as variables, where lupdate cannot see them.
INDIRECT = {
    "Engine": list(Phrase),
    "Role": [*ROLES, *ROLES.values()],
    "QFileDialog": ["&Look in:", "Files of &type:"],  # Qt's own catalogue lacks these
}


def run_qt_tool(name, *arguments):
    subprocess.run([Path(sys.executable).with_name(f"pyside6-{name}"), "-silent", *arguments], check=True)


def update(catalogue):
    with tempfile.TemporaryDirectory() as folder:
        calls = (f'translate("{name}", {json.dumps(text)})\n' for name, texts in INDIRECT.items() for text in texts)
        (indirect := Path(folder, "indirect.py")).write_text("".join(calls), "utf-8")
        sources = [*sorted((ROOT / "golutra_py/gui").rglob("*.py")), indirect]
        run_qt_tool("lupdate", "-no-obsolete", "-locations", "none", *sources, "-ts", catalogue)


def entries(catalogue):
    """The translation of each (context, source); empty if it is missing or unfinished."""
    return {
        (context.findtext("name"), message.findtext("source")): (
            "" if message.find("translation").get("type") else message.findtext("translation")
        )
        for context in ElementTree.parse(catalogue).iter("context")
        for message in context.iter("message")
    }


if __name__ == "__main__":
    update(CATALOGUE)
    run_qt_tool("lrelease", CATALOGUE)
    for (context, source), translation in entries(CATALOGUE).items():
        if not translation:
            print(f"Untranslated in {context}: {source!r}")
