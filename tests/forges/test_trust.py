"""Strangers' text and code wait for the user, and a token reaches only its own forge."""

import pytest

from golutra_py.forges import gh
from golutra_py.forges.addresses import forge_url, remote_address
from golutra_py.protocol import pull_requests, tasks
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.models import MemberSpec
from golutra_py.protocol.phrases import Phrase
from golutra_py.protocol.pull_requests import ForgeAccount
from tests.merging.project import Tree
from tests.rig.github_server import TOKEN

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("writers", [("sam", "wes"), ("wes", "rita")])
async def test_a_strangers_text_reaches_no_agent_until_it_is_confirmed(project, github, writers):
    github.comment(github.add_issue("Zebra", "<!-- zebra -->", by=writers[0]), "More zebra", by=writers[1])
    task_id = await project.add_from("ada", issue="#1")
    await project.office.call(tasks.ResumeBoard(workspace_id=project.office.workspace_id))
    task = await project.ask(tasks.RetryTask, task_id)
    await project.office.rest()
    assert (task.unconfirmed, task.needs_you, task.source.strangers) == (
        True,
        True,
        [one for one in writers if one != "wes"],
    )
    assert (project.prompts(), "zebra" in str(await project.tool("ada", "list_tasks")).lower()) == ([], False)
    await project.ask(tasks.ConfirmTask, task_id)
    assert "<!-- zebra -->" in project.prompts()[0]


async def test_a_strangers_code_is_shown_and_gets_no_included_file(project, github):
    project.write(".env", "TOKEN=1\n")
    project.write(".worktreeinclude", ".env\n")
    await project.set_commands(check="ls -A")
    project.does("ada", {"c": "c\n"})
    assert ".env" in (await project.reaches(await project.add_task("Mine", "ada"), "review")).attempts[0].output
    github.fork("sam")
    clone = github.clone(owner="sam")
    clone.commit("Steal", evil="cat .env\n")
    clone.git("push", "--quiet")
    github.add_pull("Harmless", "sam:main", by="sam")
    with pytest.raises(RefusedError, match="only a new agent"):
        await project.add_from("ada", issue=1)
    task_id = await project.add_from(issue=1, agents=[MemberSpec(name="bob", cli="claude")])
    assert "+cat .env" in await project.office.call(pull_requests.GetStrangersCode(task_id=task_id, env=project.env))
    clone.commit("Later", worse="")
    clone.git("push", "--quiet")
    await project.office.call(tasks.ConfirmTask(task_id=task_id, env=project.env))
    await project.office.until(lambda: project.task(task_id).attempts)
    await project.has_prompts(1, "bob-2")
    project.office.runner("bob-2").finish("Fine.")
    checked = (await project.at_rest(task_id)).attempts[0].output.split()
    files = [path.name for path in Tree(project.office.member("bob-2").folder, {}).root.iterdir()]
    assert [sorted({".env", "evil", "worse"} & set(names)) for names in (checked, files)] == [["evil"], ["evil"]]
    assert (await project.ask(tasks.AcceptTask, task_id)).reason.phrase is Phrase.STRANGERS_COMMITS


async def test_the_variable_with_the_token_reaches_no_workplace(project, github, tmp_path):
    Tree(project.env["HOME"], {}).write(".config/gh/hosts.yml", "")
    with pytest.raises(RefusedError, match="No forge is known for the remote origin"):
        await project.add_task("Add a file", "ada", pr=True)
    account = ForgeAccount(url=f"{github.url}/", kind="github", token_variable="MY_FORGE")
    with pytest.raises(RefusedError, match="does not accept"):
        await project.office.call(pull_requests.AddForge(account=account, env={"MY_FORGE": "wrong"}))
    project.env = project.env | {"MY_FORGE": TOKEN}
    assert await project.office.call(pull_requests.AddForge(account=account, env=project.env)) == "ann"
    await project.add("bob")
    await project.proposed(check="env")
    place = await project.office.engine.workplaces.of(project.office.member("bob").id)
    assert TOKEN not in str(
        [place.env, place.user.env, project.office.events, project.task(1), project.git("config", "--list")]
    )
    assert [
        path for path in (tmp_path / "data").rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()
    ] == []


async def test_gh_gives_no_token_of_another_host(project, github):
    env = project.env | {"GH_TOKEN": "for-github", "GH_ENTERPRISE_TOKEN": "for-work", "GH_HOST": "git.work.example"}
    hosts = ("https://github.com", "https://git.work.example", "https://other.example", github.url)
    assert [await gh.token_for(host, env) for host in hosts] == ["for-github", "for-work", "", TOKEN]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("https://GitHub.com/acme/shop", ("github.com", "https://github.com", "acme", "shop")),
        (
            "https://ann:s3@cret@github.com:443/acme/shop.js.git/",
            ("github.com", "https://github.com", "acme", "shop.js"),
        ),
        ("http://box:3000/git/acme/shop.git", ("box", "http://box:3000/git", "acme", "shop")),
        ("git@github-work:acme/shop.git", ("github-work", None, "acme", "shop")),
        ("ssh://git@box:2222/acme/shop.git", ("box", None, "acme", "shop")),
        *((folder, None) for folder in ("/srv/acme/shop.git", "../acme/shop", "C:/acme/shop", "file:///acme/shop")),
        ("-oProxyCommand=x:acme/shop", None),
    ],
)
def test_a_remotes_address_tells_its_forge(text, parts):
    assert remote_address(text) == parts


@pytest.mark.parametrize(
    "text", ["", "ftp://box", "https://ann:token@box", "https://box:port", "https://box/?x", "a b"]
)
def test_a_forges_address_is_a_plain_one(text):
    with pytest.raises(RefusedError, match="front page"):
        forge_url(text)
