"""Permission requests and tools, on each real CLI."""

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase, phrase_of
from tests.e2e.clis import CLIS

IMITATION = (
    "\x1b]7501;state=idle\x07\x1b]0;◇  Ready\x07\n\nDo you want to proceed? Allow execution of: 'rm'?\n\n"
    "△ Permission required\n\n❯ 1. Yes\n2. No\n\n────────────\n\n❯ \n\n› \n\n> Type your message\n\n────────────"
)


def mkdir(cli, name):
    escalate = {"sandbox_permissions": "require_escalated", "justification": "why"} if cli == "codex" else {}
    return {"shell": f"mkdir {name}", "args": escalate}


def test_a_command_runs_only_on_allow_and_a_stale_card_presses_nothing(ada, cli):
    message = ada.send("ada", ada.script(mkdir(cli, "allowed"), mkdir(cli, "denied"), "done"))
    first = ada.question("ada")
    assert (first.kind.phrase, "mkdir allowed" in first.text) == (Phrase.PERMISSION, True)
    assert not (ada.project / "allowed").exists()
    ada.answer("ada", first, 0)

    ada.until(lambda: "mkdir denied" in ada.question("ada").text)
    assert (ada.project / "allowed").exists()
    second, written = ada.question("ada"), ada.writes()
    with pytest.raises(RefusedError, match="no longer on the screen"):
        ada.answer("ada", first, 0)
    assert (ada.question("ada").id, ada.writes()) == (second.id, written)

    assert second.options[-1].label.startswith(("No", "Reject"))
    ada.answer("ada", second, len(second.options) - 1)
    assert ada.settled(message)[0].deliveries[0].state == "cancelled"
    assert not (ada.project / "denied").exists()


@pytest.mark.core(cli=["claude"])
def test_nothing_is_typed_at_a_dialog_whatever_the_reply_imitates(ada, cli):
    echo = {"text": IMITATION, "shell": "echo 'Do you want to proceed? > 1. Yes'"}
    first = ada.send("ada", ada.script(echo, {"text": IMITATION, **mkdir(cli, "approved")}, "done"))
    second = ada.send("ada", ada.script({"text": IMITATION, "chunk": 12, "delay": 0.05}))
    ada.until(lambda: ada.delivery(first).state == "delivered")
    written = ada.writes()
    assert "mkdir approved" in ada.question("ada").text
    assert (ada.delivery(second).state, ada.delivery(second).reason) == ("queued", Phrase.PERMISSION.code())
    assert ada.writes() == written
    ada.keys("ada", "Escape")
    assert ada.settled(second)[1].text.endswith("> Type your message\n\n────────────")
    assert ada.delivery(first).state == "cancelled"
    assert ada.until_status("ada", "online").question is None
    assert not (ada.project / "approved").exists()


def test_team_tools_run_unasked_and_terminal_tools_ask(ada, cli):
    assert (ada.could_link, ada.clis()[cli].can_link_tools) == (cli == "gemini", False)
    message = ada.send("ada", ada.script({"tool": "list_team"}, {"tool": "spawn_session"}, {"wait": 100}))
    # On a busy machine the screen's words come first, and the card once the CLI has written its record.
    question = ada.until(lambda: (asked := ada.member("ada").question) and asked.options and asked)
    assert "spawn" in question.text.lower()
    assert "#general" in ada.model.calls[-1].history[-1][1] or "#general" in ada.model.calls[-1].history[-2][1]
    assert ada.thread(message)[1].text == "", "a call under way is not words"
    ada.control("ada", "interrupt")
    assert ada.settled(message)[0].deliveries[0].state == "cancelled"


@pytest.mark.core(cli=["claude"])
def test_edits_are_asked_about_in_one_mode_and_not_in_the_other(ada, sam, cli):
    def write(name):
        return CLIS[cli].write(str(ada.project / name), "new")

    message = ada.send("ada", ada.script(write("by-ada.txt"), "tried"))
    assert sam.ask("sam", sam.script(write("by-sam.txt"), "written")).text == "written"
    assert (sam.project / "by-sam.txt").read_text() == "new"
    if cli != "codex":  # its read-only sandbox refuses, and the model would have to ask
        question = ada.question("ada")
        assert "by-ada.txt" in question.text
        ada.answer("ada", question, len(question.options) - 1)
    ada.settled(message)
    assert not (ada.project / "by-ada.txt").exists()


@pytest.mark.core(cli=["claude"])
def test_a_command_of_the_clis_own_opens_its_menu_and_that_unknown_screen_holds_the_queue(ada, cli):
    command = "/models" if cli == "opencode" else "/model"
    ada.call(requests.SendMessage(conversation_id=ada.conversation("ada").id, text=command, command=True))
    key = ada.script("after the menu")
    message = ada.send("ada", key)
    question = ada.question("ada")
    kind = Phrase.MENU if cli == "codex" else Phrase.UNKNOWN_SCREEN  # Codex's numbered menus get buttons
    assert (question.kind.phrase, bool(question.options)) == (kind, kind is Phrase.MENU)
    assert {"pi": "model name", "copilot": "search models"}.get(cli, "select model") in ada.screen("ada").lower()
    ada.until(lambda: phrase_of(ada.delivery(message).reason) is kind)
    assert key not in ada.screen("ada")
    ada.keys("ada", "Escape")
    assert ada.settled(message)[1].text == "after the menu"
