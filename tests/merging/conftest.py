import pytest

from tests.merging.project import Project


@pytest.fixture
async def project(office, tmp_path):
    """A repository with one commit on `main`, and the member ada in a worktree."""
    project = Project(office, tmp_path / "home")
    project.init()
    await project.add("ada")
    return project


@pytest.fixture
def empty_project(office, tmp_path):
    """A folder that is no repository yet, with no member."""
    return Project(office, tmp_path / "home")
