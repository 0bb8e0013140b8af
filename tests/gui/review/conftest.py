import pytest

from tests.gui.driving import show_chat
from tests.merging.project import Tree


@pytest.fixture
def project(bare_world):
    """A repository whose `a.txt` has the lines "line 1" to "line 100"."""
    project = Tree(bare_world.project, bare_world.env)
    project.git("init", "--quiet", "--initial-branch=main")
    project.git("config", "user.name", "Ann")
    project.git("config", "user.email", "ann@example.com")
    project.commit("first", **{"a.txt": "".join(f"line {number}\n" for number in range(1, 101))})
    return project


@pytest.fixture
async def window(bare_world, project, windows):
    """On the chat with ada, who works in the project. Her program does nothing, so the test edits for her."""
    (definition := bare_world.home / "idle.toml").write_text('command = ["cat"]\nprompt = ">"\n')
    bare_world.add("ada", str(definition))
    window = await windows(bare_world)
    await show_chat(window, "ada")
    return window
