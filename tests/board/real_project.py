"""A repository in a `World`, for tasks on real CLIs."""

from golutra_py.protocol import merging, tasks
from tests.merging.project import Tree


def make_repository(world, check=""):
    project = Tree(world.project, world.env)
    (world.home / ".gitconfig").write_text("[user]\nname = Ann\nemail = ann@example.com\n")
    project.git("init", "--quiet", "--initial-branch=main")
    project.commit("first", README="A project.\n")
    commands = merging.WorkspaceCommands(check=check)
    world.call(merging.SetWorkspaceCommands(workspace_id=world.team().workspace.id, commands=commands))
    return project


def board(world):
    return world.call(tasks.ListTasks(workspace_id=world.team().workspace.id))
