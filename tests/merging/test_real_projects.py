"""A Python project with an editable install and a Node project, from set-up to merge, with real pip, npm and engine."""

import json
import shlex
import subprocess
import sys

import pytest

from golutra_py.protocol import merging
from tests.board.real_project import make_repository
from tests.merging.project import Tree
from tests.rig.world import INSTALLED

# The project builds itself, since no index can be reached. Like others, it installs a `.pth` file that names `src`.
BACKEND = """\
import os, zipfile

def build_editable(folder, config_settings=None, metadata_directory=None):
    with zipfile.ZipFile(os.path.join(folder, "shop-1-py3-none-any.whl"), "w") as wheel:
        wheel.writestr("shop.pth", os.path.abspath("src"))
        wheel.writestr("shop-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: shop\\nVersion: 1\\n")
        wheel.writestr("shop-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\nTag: py3-none-any\\n")
        wheel.writestr("shop-1.dist-info/RECORD", "")
    return "shop-1-py3-none-any.whl"
"""
PYTHON_FILES = {
    "pyproject.toml": '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n',
    "backend.py": BACKEND,
    "src/shop/__init__.py": "def total(prices):\n    return sum(prices)\n",
    "tests/test_shop.py": "import unittest, shop\n\nclass Shop(unittest.TestCase):\n"
    "    def test_total(self):\n        self.assertEqual(shop.total([1, 2]), 3)\n",
    ".gitignore": ".venv\n__pycache__\n",
}
PYTHON = shlex.quote(sys.executable)
INSTALL = f"{PYTHON} -m venv --without-pip .venv && {PYTHON} -m pip --python .venv install -q --no-index -e ."
UNITTEST = "-m unittest discover tests"

PACKAGE = {"name": "shop", "version": "1.0.0", "scripts": {"test": "node test.js"}}
NODE_FILES = {
    "package.json": json.dumps(PACKAGE),
    "index.js": 'exports.total = require("adder");\n',
    "test.js": 'require("assert").equal(require("./index.js").total(1, 2), 3);\n',
}


def shell(folder, command, env):
    done = subprocess.run(["sh", "-c", command], cwd=folder, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.strip()


def add_member(world, **commands):
    """Set the workspace's commands, and return the worktree of a new member once that is set up."""
    for name, command in commands.items():
        world.run("workspace", "set", name, command)
    world.add("ada", "shell", worktree=True)
    return Tree(world.until_status("ada", "online").folder, world.env)


def merge(world):
    return world.call(merging.MergeMember(member_id=world.member("ada").id))


@pytest.mark.parametrize(
    "commands",
    [
        pytest.param({"setup": INSTALL, "check": f".venv/bin/python {UNITTEST}"}, id="its own venv"),
        pytest.param({"check": f'"$GOLUTRA_PROJECT"/.venv/bin/python {UNITTEST}'}, id="the user's venv"),
    ],
)
def test_python_is_judged_by_the_members_copy_while_the_users_editable_install_is_active(bare_world, commands):
    world, venv = bare_world, bare_world.project / ".venv"
    world.env |= {"VIRTUAL_ENV": str(venv), "PATH": f"{venv / 'bin'}:{world.env['PATH']}"}
    project = make_repository(world)
    before = project.commit("Add the shop", **PYTHON_FILES)
    shell(project.root, INSTALL, world.env)
    ada = add_member(world, **commands)
    assert world.engine_process().environ()["VIRTUAL_ENV"] == str(venv)

    ada.edit("src/shop/__init__.py", "sum(prices)", "sum(prices, 0")
    shell(ada.root, f"python {UNITTEST}", world.env)  # the trap: in the user's terminal it passes, on the user's copy
    result = merge(world)
    assert (result.outcome, project.head) == ("check_failed", before)
    assert "SyntaxError" in result.check.output

    ada.edit("src/shop/__init__.py", "sum(prices, 0", "sum(prices, 0)")
    result = merge(world)
    assert (result.outcome, result.commit) == ("done", project.head)
    assert "Ran 1 test" in result.check.output
    assert (project.git("diff", "--name-only", before, "HEAD"), project.status) == ("src/shop/__init__.py", [])
    imported = shell(world.home, "python -c 'import shop; print(shop.__file__)'", world.env)
    assert imported == str(project.root / "src/shop/__init__.py")


@pytest.mark.parametrize("install", ["npm ci", "npm install"])
def test_node_merges_neither_its_modules_nor_a_lock_file_that_the_set_up_rewrote(bare_world, install):
    world = bare_world
    world.env["PATH"] = f"{INSTALLED / 'node/bin'}:{world.env['PATH']}"
    (world.home / ".npmrc").write_text("offline=true\naudit=false\nfund=false\nupdate-notifier=false\n")
    project, adder = make_repository(world), Tree(world.home / "adder", world.env)
    adder.write("package.json", json.dumps({"name": "adder", "version": "1.0.0"}))
    adder.write("index.js", "module.exports = (a, b) => a + b;\n")
    project.commit("Add the shop", **NODE_FILES)
    shell(project.root, f"npm install --package-lock-only ./$(npm pack --silent {adder.root})", world.env)
    project.edit("package.json", "1.0.0", "1.1.0")  # the lock file lags, so `npm install` writes it anew
    before = project.commit("Add a dependency")  # and no .gitignore hides node_modules
    suggested = world.call(merging.SuggestCommands(workspace_id=world.team().workspace.id))
    assert (suggested.setup, suggested.check) == ("npm ci", "npm test")
    ada = add_member(world, setup=install, check=suggested.check)
    assert "?? node_modules/adder/index.js" in ada.status
    assert (" M package-lock.json" in ada.status) == (install == "npm install")
    assert merge(world).outcome == "nothing"

    ada.write("index.js", 'exports.total = (a, b) => require("adder")(a, -b);\n')
    result = merge(world)
    assert (result.outcome, project.head) == ("check_failed", before)
    assert "AssertionError" in result.check.output

    ada.edit("index.js", "-b", "b")
    ada.commit("Name the arguments")  # with all that lies in its folder, as agents do
    result = merge(world)
    assert (result.outcome, result.commit, result.check.exit_code) == ("done", project.head, 0)
    assert (project.git("diff", "--name-only", before, "HEAD"), project.status) == ("index.js", [])
    assert not (project.root / "node_modules").exists()
    shell(ada.root, "npm test", world.env)  # the member can go on
