"""Sub-agents and commands that outlast the turn which started them."""

from pathlib import Path

import pytest

from golutra_py.protocol.phrases import Phrase, phrase_of
from tests.e2e.chatting import like, until_there_is
from tests.e2e.clis import call
from tests.e2e.set_ups import chat_with, configure_gemini, having, on, tuned

FOUND = "Found **3**."


def start_agent(chat, *steps, place="ada"):
    """Return a message that waits for a sub-agent, which takes these steps."""
    agents, world = chat.cli.agents, chat.world
    prompt = world.script(*steps)
    key = world.script(agents.start(prompt), "Started.", *([FOUND] if agents.result_is_a_tools else []))
    message = world.send(place, f"{key} @ada" if place == "#general" else key)
    chat.until_held_for(Phrase.IN_BACKGROUND, message)
    chat.until(lambda: world.prompts(prompt))
    assert chat.replies(message) == ["Started."]
    assert chat.background() == [("agent", prompt if agents.listed_by_prompt else "Count files")]
    return message


def start_agent_until(chat, file, place="ada"):
    """Start a sub-agent that ends when the test makes the file, and draws nothing then."""
    agents = chat.cli.agents
    wait = {"shell": chat.wait_command(file), "args": agents.shell_arguments or {}}
    return start_agent(chat, wait, FOUND if agents.result_is_the_reply else chat.world.script(FOUND), place=place)


def make(chat, file):
    Path(chat.member.folder or chat.world.project, file).touch()


def check_the_report(chat, message):
    assert chat.ending(message).state == "answered"
    assert (chat.replies(message), chat.background()) == (["Started.", FOUND], [])


@on(tuned(*having("agents", lambda agents: agents.stoppable and not agents.result_is_a_tools)), core=["claude"])
def test_an_agent_holds_nothing_and_reports_under_the_message_that_started_it(chat):
    message = start_agent_until(chat, "counted", "#general")
    chat.check_it_answers("Meanwhile.")
    make(chat, "counted")
    check_the_report(chat, message)
    assert len(chat.said("user")) == 2


@on(tuned(*having("agents", lambda agents: agents.result_is_a_tools)))
def test_an_agent_whose_end_is_a_tools_result_reports_under_its_message(chat):
    check_the_report(chat, start_agent(chat, {"wait": 8, "text": "The agent's words."}))


@on(tuned("opencode", "copilot"))
def test_stop_ends_an_agent(chat):
    message = start_agent(chat, {"wait": 200})
    chat.until(lambda: phrase_of(chat.member.detail) is Phrase.IN_BACKGROUND)
    chat.check_it_answers("Meanwhile.")
    chat.control("interrupt")
    assert chat.ending(message).state == "cancelled"
    assert (chat.background(), chat.notes()) == ([], [])


@on(tuned("claude"))
def test_stop_ends_the_turn_and_the_agent(chat):
    first = start_agent_until(chat, "never")
    chat.until_asked(second := chat.send({"wait": 100}))
    chat.control("interrupt")
    chat.ending(second)
    chat.ending(first)
    assert chat.background() == []
    assert "stopped by the user" in chat.screen


@on(tuned(*having("agents", lambda agents: not agents.stoppable)))
def test_an_agent_that_stop_cannot_end_is_said_to_go_on_and_still_reports(chat):
    message = start_agent_until(chat, "counted")
    chat.control("interrupt")
    chat.until(lambda: Phrase.BACKGROUND_GOES_ON in map(phrase_of, chat.notes()))
    make(chat, "counted")
    check_the_report(chat, message)
    assert [kind for kind, _ in chat.transcript()] == ["user", "member", "system", "member"]


@on(tuned(*having("shells")))
def test_a_shell_is_listed_while_it_runs_and_holds_nothing(chat):
    shells, command = chat.cli.shells, chat.wait_command("served")
    quoted = {"description": chat.world.script(shells.report)} if shells.quotes_the_description else {}
    message = chat.send({"shell": command, "args": shells.arguments | quoted}, "Started.")
    if shells.asks:
        chat.pick(chat.card(Phrase.PERMISSION), 0)
    assert chat.reply_to(message).text == "Started."
    meanwhile = chat.send("Meanwhile.", *([shells.report] if shells.end_is_a_result else []))
    assert chat.reply_to(meanwhile).text == "Meanwhile."
    assert chat.background() == [("shell", quoted.get("description", command))]

    make(chat, "served")
    chat.until(lambda: not chat.background())
    if shells.report:
        chat.until(lambda: len(replies := chat.replies(message)) == 2 and like(replies[1], shells.report))
        chat.world.until_status(chat.name, "online")
    assert chat.said("user") == [message.text, meanwhile.text]
    assert not any("task-notification" in one.text for one in chat.news())


@on(tuned("codex"))
def test_a_terminal_is_listed_until_a_command_ends_it_and_holds_nothing(chat):
    chat.ask({"shell": "sleep 600", "args": {"yield_time_ms": 300}}, "Started.")
    chat.ask("Next.")
    assert chat.background() == [("shell", "sleep 600")]
    chat.begin()
    chat.type("/stop ")
    chat.until(lambda: not chat.background())
    chat.reply_to(message := chat.send("Last."))
    assert chat.transcript() == [("user", message.text), ("member", "Last.")]


@on(tuned("claude"))
def test_a_monitor_reports_under_its_message_until_the_model_stops_it(chat):
    command = f"{until_there_is('changed')}; echo {chat.world.script('It changed.')}; sleep 600"
    message = chat.send(call("Monitor", command=command, description="Watch", timeout_ms=600_000), "Watching.")
    chat.ending(message)
    make(chat, "changed")
    chat.until(lambda: chat.replies(message) == ["Watching.", "It changed."])
    (work,) = chat.member.background
    chat.ask(call("TaskStop", task_id=work.id), "Stopped.")
    chat.until(lambda: not chat.background())


@pytest.mark.full
def test_where_a_shell_wakes_gemini_it_is_answered_and_a_refusal_is_no_interruption(world):
    notify = {"shell": {"backgroundCompletionBehavior": "notify"}}
    configure_gemini(world, tools=notify, experimental={"modelSteering": True}, ui={"useAlternateBuffer": True})
    chat = chat_with(world, "gemini", approval="ask")
    message = chat.send({"shell": "touch x"})
    chat.answer("No")
    assert chat.ending(message).reason.phrase is Phrase.REFUSED

    world.model.scripts["Background command completed"] = [{"text": "It ended."}]
    message = chat.send({"shell": "sleep 3 && touch y", "args": {"is_background": True}}, "Started.")
    chat.answer("Allow once")
    chat.until(lambda: chat.replies(message) == ["Started.", "It ended."])
    assert len(chat.said("user")) == 2
