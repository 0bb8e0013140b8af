"""A real Gitea: the whole way through the command line while it and the engine are killed, and its organisations."""

import os
import signal
from unittest.mock import AsyncMock

import pytest

from golutra_py.forges import gitea as gitea_forge
from golutra_py.forges.api import Api
from golutra_py.forges.forge import Author
from golutra_py.protocol import tasks
from golutra_py.protocol.pull_requests import Repository
from tests.gui.board.crew import Crew
from tests.rig.gitea import Gitea
from tests.rig.world import wait_for

pytestmark = pytest.mark.full


@pytest.mark.timeout(400)
def test_an_issue_becomes_a_merged_pull_request_under_kills(bare_world, tmp_path):
    world, crew = bare_world, Crew(bare_world)

    def kill_engine():
        os.kill(pid := world.address()["pid"], signal.SIGKILL)
        wait_for(lambda: world.run("task", "list", check=False).returncode == 0 and world.address()["pid"] != pid)

    def when(condition, task_id=1):
        def look():
            task = world.call(tasks.RefreshPullRequest(task_id=task_id, env=world.env))
            return task if condition(task) else None

        return wait_for(look, lambda: crew.task(task_id), timeout=120)

    def rests_with(commits):
        when(
            lambda task: (
                task.attempts
                and task.attempts[0].state == "proposed"
                and len(gitea.shop("GET", "/pulls/2/commits")) == commits
                and task.pull_request.commit == crew.task(1).attempts[0].new_commit
            )
        )

    with Gitea(tmp_path / "gitea") as gitea:
        gitea.take(crew.project)
        world.env["SHOP_TOKEN"] = gitea.token
        assert (
            world.json("forge", "add", gitea.url, "--kind", "gitea", "--token-variable", "SHOP_TOKEN")["account"]
            == "ann"
        )
        crew.add("ada", 'echo "first$SHOP_TOKEN" > total')
        gitea.shop("POST", "/issues", title="The total is wrong", body="It adds twice.")
        gitea.shop("POST", "/issues/1/comments", "sam", body="Me too")
        assert world.json("task", "add", "--issue", "1", "--for", "ada", "--pr")["unconfirmed"]
        world.run("task", "add", "Go on", "--for", "ada", "--after", "1")
        assert "Me too" in world.run("task", "show", "1").stdout
        gitea.kill()
        world.run("task", "confirm", "1")
        when(lambda task: task.attempts and task.attempts[0].trouble)
        kill_engine()
        gitea.start()
        when(lambda task: task.attempts[0].state in ("pushing", "proposed"))
        kill_engine()
        rests_with(1)

        crew.does("ada", "echo second > total")
        gitea.status(2, "failure", "total is first")
        when(
            lambda task: (
                task.attempts[0].state != "proposed"
                or task.pull_request.commit != gitea.head(2)
                or task.pull_request.checks
            )
        )
        gitea.kill()
        kill_engine()
        gitea.start()
        rests_with(2)

        crew.does("ada", "echo third > total")
        gitea.review(2, "total", 1, "Make it third")
        gitea.review(2, "total", 1, "Delete it all", by="sam")
        kill_engine()
        rests_with(3)
        comments = world.json("task", "comments", "1")
        assert [(one["author"], one["line"], one["state"]) for one in comments] == [
            ("wes", 1, "sent"),
            ("sam", 1, "waiting"),
        ]
        told = "".join(message.text for message in world.history("ada") if message.is_from_app)
        assert [told.count(words) for words in ("total is first", "Make it third", "Delete it all")] == [1, 1, 0]

        crew.does("ada", "cp total copy")
        gitea.merge(2)
        kill_engine()
        assert when(lambda task: task.state == "done").pull_request.state == "merged"
        when(lambda task: task.state == "review", task_id=2)
        assert world.json("task", "pr", "2", "--title", "A copy")["pull_request"]["number"] == 3
        assert [pull["number"] for pull in gitea.shop("GET", "/pulls?state=all")] == [3, 2]
        assert [one["filename"] for one in gitea.shop("GET", "/pulls/3/files")] == ["copy"]
        assert gitea.shop("GET", "/issues/1")["state"] == "closed"
        assert crew.project.git("show", "origin/main:total", f"{gitea.head(3)}:copy").split() == ["third", "third"]
        assert crew.project.subjects == ["first"]
        assert [
            path for path in world.data.rglob("*") if path.is_file() and gitea.token.encode() in path.read_bytes()
        ] == []


@pytest.mark.timeout(200)
async def test_in_an_organisation_a_teammate_can_write_and_a_draft_has_no_conflict(tmp_path):
    with Gitea(tmp_path / "gitea") as gitea:
        gitea.call("POST", "/orgs", "acme", username="firm")
        gitea.call("POST", "/orgs/firm/repos", "acme", name="shop", auto_init=True, default_branch="trunk")
        for name, access, people in (("makers", "write", ("ann", "wes")), ("readers", "read", ("ann", "sam"))):
            units = {"repo.code": access, "repo.issues": "write", "repo.pulls": "write"}
            facts = {"name": name, "units_map": units, "includes_all_repositories": True}
            team = gitea.call("POST", "/orgs/firm/teams", "acme", **facts)["id"]
            for person in people:
                gitea.call("PUT", f"/teams/{team}/members/{person}", "acme")
        gitea.call("POST", "/repos/firm/shop/contents/c", content="Ywo=", new_branch="sketch")
        gitea.call("POST", "/repos/firm/shop/pulls", head="sketch", base="trunk", title="WIP: A sketch")
        scopes = ["read:user", "read:issue", "write:repository", "read:organization"]
        wider = gitea.call("POST", "/users/ann/tokens", "ann", name="wider", scopes=scopes)["sha1"]
        for token, writers in ((wider, ["wes"]), (gitea.token, [])):
            api = Api(gitea_forge.Gitea.api_root(gitea.url), AsyncMock(return_value=token), {})
            forge = gitea_forge.Gitea(api, Repository(gitea.url, "firm", "shop"))
            found = [name for name in ("wes", "sam") if await forge.can_write(Author(name))]
            draft = await forge.proposal(1)
            await api.close()
            assert (found, draft.has_conflicts, draft.hides_conflicts) == (writers, False, True)
