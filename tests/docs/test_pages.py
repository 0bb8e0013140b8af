"""The manual's links lead somewhere, and it names every command."""

import re

import click
import pytest

from golutra_py.cli.commands import root
from tests.rig.world import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    broken = []
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def words_of(command):
    """Yield the name and the options of a command, and those of the commands under it."""
    yield command.name
    yield from (option.opts[0] for option in command.params if isinstance(option, click.Option))
    for below in getattr(command, "commands", {}).values():
        yield from words_of(below)


def test_the_command_line_page_names_every_command_and_option():
    page = (ROOT / "docs/command-line.md").read_text(encoding="utf-8")
    named = set(re.findall(r"[\w-]+", " ".join(re.findall(r"`[^`\n]+`", page))))
    assert {word for command in root.commands.values() for word in words_of(command)} - named == set()
