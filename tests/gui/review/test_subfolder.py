"""The review in a workspace that is a subfolder of its repository."""

import pytest

from tests.gui.driving import member_named, show_chat, until
from tests.gui.review.reading import in_view, open_review
from tests.merging.project import Tree

pytestmark = pytest.mark.slow


async def test_changes_outside_the_workspace_are_shown_first_and_named_so(bare_world, project, windows):
    project.commit("Add the site", **{"web/index.html": "<p>\n"})
    bare_world.project /= "web"
    ada = Tree(bare_world.add("ada", "shell", worktree=True).folder, bare_world.env)
    window = await windows(bare_world)
    await show_chat(window, "ada")
    await until(lambda: member_named(window, "ada").running)
    for path in ("../ci/deploy.sh", "../zones.txt", "src/app.js"):
        ada.write(path, "new\n")
    window.resize(1560, 760)
    panel = await open_review(window)
    outside, inside = panel.tree.topLevelItem(0), panel.tree.topLevelItem(1)
    assert [each.text(0) for each in (outside, outside.child(0), outside.child(1), inside)] == [
        ".. (outside the workspace)",
        "ci",
        "zones.txt +1 −0",
        "src",
    ]
    assert in_view(panel.view)[::2] == ["# ../ci/deploy.sh", "# ../zones.txt", "# src/app.js"]
