"""A start costs seconds, so tests share their members: each test also shows that the last left its member usable.

`ada` and `sam` are the members of each CLI's one `team`. `chat` is with the member of a set-up from set_ups.py.
"""

import contextlib
import functools
import json
import re
import subprocess

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.models import Profile
from golutra_py.protocol.phrases import Phrase, phrase_of
from tests.e2e.clis import CLIS
from tests.rig import homes
from tests.rig.model_server import ModelServer
from tests.rig.world import AGENT_CLIS, CONFINED, World


class PatientWorld(World):
    def until(self, condition, timeout=120):
        """On a busy machine, two Node CLIs and their MCP servers can take over a minute to start."""
        return super().until(condition, timeout)


class Team(PatientWorld):
    """Is started from an editor. It has two more providers, with the same scripts, and a profile for each."""

    def __init__(self, folder, cli, stack):
        super().__init__(folder, trusted=False, project="my 项目")
        self.providers = {name: stack.enter_context(ModelServer()) for name in ("north", "south")}
        self.env |= {f"{name.upper()}_KEY": f"secret-of-the-{name}" for name in self.providers}
        self.env |= homes.FROM_AN_EDITOR
        stack.enter_context(self)
        for name, server in self.providers.items():
            server.scripts = self.model.scripts
            endpoint = server.url + ("" if cli in ("claude", "gemini") else "/v1")
            profile = Profile(
                name=name, cli=cli, endpoint=endpoint, model=f"{name}-model", key_variable=f"{name.upper()}_KEY"
            )
            self.call(requests.SaveProfile(profile=profile))

    def clis(self):
        return {info.name: info for info in self.call(requests.ListClis())}

    def last_call(self):
        calls = (call for server in (self.model, *self.providers.values()) for call in server.calls)
        return max(calls, key=lambda call: call.started)

    def writes(self):
        """How often anything was typed into a member's terminal. Answers to a program's queries do not count."""
        return len(
            re.findall(r": write b.(?!\\x1b(?:\]|\[\?|\[\d+;\d+R))", (self.data / "logs/engine.log").read_text())
        )

    def question(self, name):
        return self.until(lambda: (question := self.member(name).question) and question.id and question)

    def answer(self, name, question, choice):
        member_id = self.member(name).id
        self.call(requests.AnswerQuestion(member_id=member_id, question_id=question.id, choice=choice))


@pytest.fixture(scope="package", params=[pytest.param(cli, marks=pytest.mark.xdist_group(cli)) for cli in AGENT_CLIS])
def cli(request):
    return request.param


@pytest.fixture(scope="package")
def team(agent_clis, cli, tmp_path_factory):
    """Keeps what happened at the first start, in a folder that was not yet trusted."""
    with contextlib.ExitStack() as stack:
        team = Team(tmp_path_factory.mktemp(cli), cli, stack)
        subprocess.run(["git", "init", "-q"], cwd=team.project, env=team.env, check=True)  # Codex asks only then
        if cli == "pi":  # it asks for trust only where there is something to load
            (team.project / ".pi/prompts").mkdir(parents=True)
        (team.project / "bob_test.py").write_text("SECRET_FILE_CONTENT")
        team.could_link = team.clis()[cli].can_link_tools
        if team.could_link:
            team.call(requests.LinkTools(cli=cli))
        team.add("ada", cli, approval="ask", role="You mind the commas.")
        team.first_key = team.script("trusted")
        first = team.send("ada", team.first_key)
        if cli != "opencode":  # it never asks
            # A slow start is an unknown screen first.
            team.until(lambda: phrase_of(team.delivery(first).reason) is Phrase.TRUST)
            team.at_the_dialog = (team.until_status("ada", "needs_you").detail, team.delivery(first))
            trust_the_folder(team, cli)
        team.first_thread = team.settled(first)
        homes.trust_in_copilot(team.home, team.project)  # the answer has trusted the folder for one launch only
        if CONFINED:  # and for one sandbox only
            homes.prepare(team.home, team.project, team.model.url, team.env["PATH"])
            (team.home / ".pi/agent/trust.json").write_text(json.dumps({str(team.project): True}))
            (team.home / ".qwen/trustedFolders.json").write_text(json.dumps({str(team.project): "TRUST_FOLDER"}))
        yield team


def trust_the_folder(team, cli):
    if cli == "copilot":  # it draws the dialog before it has started, and can lose a key until then
        team.until(lambda: "uses AI" in team.screen("ada"))
    card = team.question("ada")
    team.answer("ada", card, next(at for at, one in enumerate(card.options) if one.label.startswith(("Yes", "Trust"))))


def online(team, name, session):
    """A failed test may leave a dialog open, which would fail all the later ones too."""
    failures = session.testsfailed
    team.control(name, "start")
    team.until_status(name, "online")
    yield team
    if session.testsfailed > failures:
        team.control(name, "stop")


@pytest.fixture
def ada(team, request):
    """Asks before it acts, and its replies come from its record."""
    yield from online(team, "ada", request.session)


@pytest.fixture
def sam(team, cli, request):
    """Runs on the provider `south`, edits files unasked, and its replies come from the screen."""
    if "sam" not in [member.name for member in team.team().members]:
        team.add("sam", cli, replies="screen", profile="south", approval="edits")
    yield from online(team, "sam", request.session)


@pytest.fixture(scope="package")
def world_of(agent_clis, tmp_path_factory):
    """Give a set-up's world, which runs until another is asked for."""
    with contextlib.ExitStack() as stack:

        @functools.lru_cache(maxsize=1)
        def start(set_up):
            stack.close()
            world = stack.enter_context(PatientWorld(tmp_path_factory.mktemp(set_up.name)))
            set_up.prepare(world)
            return world

        yield start


@pytest.fixture
def chat(world_of, set_up, request):
    failures = request.session.testsfailed
    for world in online(world_of(set_up), "ada", request.session):
        chat = set_up.chat(world, CLIS[set_up.cli])
        yield chat
        if request.session.testsfailed == failures:
            chat.end()


def pytest_collection_modifyitems(items):
    """Put the tests of each set-up next to each other, so that it starts once also without xdist."""
    places = [at for at, item in enumerate(items) if "set_up" in item.fixturenames]
    in_order = sorted((items[at] for at in places), key=lambda item: item.callspec.params["set_up"].name)
    for at, item in zip(places, in_order, strict=True):
        items[at] = item
