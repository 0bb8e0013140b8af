import pytest

from tests.board.team import BoardProject


@pytest.fixture
async def project(office, tmp_path):
    """A repository with the member ada in a worktree. Its check passes unless a file named `broken` exists."""
    project = BoardProject(office, tmp_path / "home")
    project.init()
    await project.add("ada")
    await project.set_commands(check="if [ -e broken ]; then echo it is broken; exit 3; fi")
    return project
