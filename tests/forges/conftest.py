import pytest

from tests.forges.team import ForgeProject
from tests.rig.github import GitHub


@pytest.fixture
async def project(office, tmp_path, monkeypatch):
    """A repository on the stand-in for GitHub, with ada in a worktree. The forge is read only when a test says so."""
    monkeypatch.setattr("golutra_py.board.pace.POLL_S", 3600)
    monkeypatch.setattr("golutra_py.board.pace.RETRY_S", 0.01)
    project = ForgeProject(office, tmp_path / "home")
    project.init()
    project.github = GitHub(project, tmp_path / "github")
    await project.add("ada")
    await project.set_commands(check="if [ -e broken ]; then echo it is broken; exit 3; fi")
    yield project
    project.github.close()


@pytest.fixture
def github(project):
    return project.github
