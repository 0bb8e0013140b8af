"""Runs the commands of docs/example.md, and compares what they print with the page."""

import os
import re
import shlex
import subprocess

from tests.rig.world import ROOT

FIRST = 'def slug(title):\n    return "-".join(title.lower().split())\n'
FIXED = 'import re\n\ndef slug(title):\n    return "-".join(re.findall(r"\\w+", title.lower()))\n'
DOCUMENTED = f'"""Slugs for URLs."""\n{FIXED}'
COMMAND_LINE = "import sys\nfrom slug import slug\nprint(slug(sys.argv[1]))\n"


def write(path, content):
    return {"tool": "Write", "args": {"file_path": path, "content": content}}


SCRIPTS = {
    "Write slug(title)": [write("slug.py", FIRST), {"text": "I wrote slug(), which joins the words with hyphens."}],
    "Punctuation must go": [write("slug.py", FIXED), {"text": "It now keeps only the words."}],
    "Give it a command line": [
        write("cli.py", COMMAND_LINE),
        write("slug.py", DOCUMENTED),
        {"text": "I added cli.py, and a docstring."},
    ],
}


def commands_and_outputs(page):
    blocks = re.findall(r"^```console\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    return [step.partition("\n")[::2] for step in re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]]


def is_shown_as(printed, shown):
    return re.fullmatch(".*".join(map(re.escape, shown.strip().split("..."))), printed.strip(), re.DOTALL)


def test_the_example_prints_what_the_page_shows(world):
    world.model.scripts.update(SCRIPTS)
    (world.home / ".gitconfig").write_text("[user]\nname = Ann\nemail = ann@example.com\n")
    program = world.home / "bin/golutra-py"
    program.parent.mkdir(exist_ok=True)
    program.write_text(f'#!/bin/sh\nexec {shlex.join(world.command)} "$@"\n')
    program.chmod(0o755)
    env = world.env | {"PATH": f"{program.parent}{os.pathsep}{world.env['PATH']}"}

    for command, shown in commands_and_outputs((ROOT / "docs/example.md").read_text(encoding="utf-8")):
        result = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {command}"],
            cwd=world.project,
            env=env,
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=200,
        )
        assert is_shown_as(result.stdout, shown), f"$ {command}\n{result.stdout}"
        assert result.returncode == ("Error:" in shown), command
    assert (world.project / "slug.py").read_text() == FIXED
