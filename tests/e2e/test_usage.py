"""Tokens, cost and the gauge of the context."""

import json
import time

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase
from tests.e2e.clis import LONG_REPLY, TOKENS_OF_A_CALL, too_many_requests
from tests.e2e.set_ups import asking, chat_with, having, on


def check_the_gauge(chat, last_prompt):
    usage, member, row = chat.cli.usage, chat.member, chat.usage()
    assert member.context_size == row["context_size"] == usage.context_size
    assert usage.model in (None, member.model)
    if usage.context_counts:
        used = last_prompt + (TOKENS_OF_A_CALL if usage.context_counts == "both" else 0)
        assert member.context_used == row["context_used"] == used


def play(chat, event):
    """Do one of the events of `Usage`, and return the prompt tokens of each model call that must count."""
    usage = chat.cli.usage
    match event:
        case "turn":
            text = f"**{len(chat.said())}** {LONG_REPLY['text']}"  # long enough to be worth condensing
            reply = chat.ask(LONG_REPLY | {"text": text, "tokens": 9000})
            assert (reply.text, reply.usage.input_tokens) == (text, 9000)
            if usage.cost_of_a_turn:
                assert (reply.usage.cost, reply.usage.cost_is_estimate) == (pytest.approx(usage.cost_of_a_turn), False)
            check_the_gauge(chat, 9000)
            return [9000]
        case "call":
            chat.ask({"shell": "echo hi"}, "Ran.")
            return [TOKENS_OF_A_CALL] * 2
        case "sub-agent":
            reply = chat.ask(usage.sub_agent(chat.world.script) | {"tokens": 50}, {"text": "Seven.", "tokens": 4000})
            assert reply.usage.input_tokens == 4350
            check_the_gauge(chat, 4000)
            return [50, 300, 4000]
        case "restart":
            chat.control("restart")
        case "/fork" | "/branch":
            remembered = chat.said("user")[-1]
            chat.command(event)
            chat.check_it_answers("**Forked**")
            assert remembered in chat.last_call.body
            return [TOKENS_OF_A_CALL]
        case "/compact" | "/compress":
            chat.command(event)
            if chat.cli.name != "qwen":  # this set-up gives it no summary in the form that it wants
                chat.until(lambda: chat.note(Phrase.COMPACTED) in chat.notes())
            return [TOKENS_OF_A_CALL] if usage.counts_a_summary else []
    return []


@on(asking(*having("usage")))
def test_tokens_add_up_across_restarts_compactions_forks_and_sub_agents(chat):
    def counted():
        model = chat.world.model
        unscripted = len(model.side_bodies) + sum(call.key is None for call in model.calls)
        side = TOKENS_OF_A_CALL * unscripted if chat.cli.usage.counts_side_requests else 0
        return [tokens - side for tokens in chat.tokens()]

    chat.ask("First.")
    read, written = counted()
    prompts = [tokens for event in chat.cli.usage.events for tokens in play(chat, event)]
    assert counted() == [read + sum(prompts), written + TOKENS_OF_A_CALL * len(prompts)]
    said = [text for text in chat.said() if text]
    assert len(said) == len(set(said)), "no reply comes twice"


@on(asking("opencode"))
def test_a_member_that_forks_anothers_conversation_counts_only_its_own_tokens(chat):
    chat.reply_to(message := chat.send({"text": "Seven.", "tokens": 4000}))
    chat.control("stop")
    bob = chat_with(chat.world, "opencode", "--continue", "--fork", name="bob")
    bob.ask({"text": "Forked.", "tokens": 700})
    assert (message.text in bob.last_call.body, bob.tokens()) == (True, (700, 10))
    bob.control("stop")


@on(asking("claude"))
def test_the_users_status_line_shows_and_ours_gives_the_gauges_and_the_cost(chat):
    message = chat.send({"text": "Hello.", "tokens": 5000})
    usage = chat.until(lambda: (usage := chat.reply_to(message).usage) and usage.cost and usage)
    assert (usage.input_tokens, usage.cost_is_estimate) == (5000, False)
    member = chat.member
    assert (member.context_used, member.context_size >= 200_000, "claude" in member.model) == (5000, True, True)
    chat.until_shown("my context_window_size")


@pytest.mark.full
def test_claudes_tokens_add_up_once_it_has_stopped(world):
    chat = chat_with(world, "claude", approval="never")
    chat.ending(chat.send(chat.cli.agents.start(world.script("Three.")) | {"text": "Asking."}, "Started."))
    chat.control("restart")
    chat.ask("Back.")
    for command in ("/compact", "/branch"):
        chat.command(command)
        chat.check_it_answers()
    chat.command("/compact")
    chat.control("stop")
    streamed = sum(bool(json.loads(body).get("stream")) for body in world.model.side_bodies)
    expected = TOKENS_OF_A_CALL * (len(world.model.calls) + streamed)
    assert chat.tokens() == (expected, expected)


@on(asking("codex"))
def test_tokens_add_up_across_a_change_of_model_and_a_limit_shows_its_window(chat):
    world, di = chat.world, chat_with(chat.world, "codex", name="di")

    def say(tokens):
        return di.ask({"text": "Said.", "tokens": tokens})

    try:
        assert say(1000).usage.input_tokens == 1000
        shown = di.member
        assert (shown.model, shown.context_used, shown.context_size) == ("scripted", 1010, None)
        di.control("stop")
        say(2000)
        di.command("/compact")  # the scripted model reports 10 and 10 for the summary
        di.until(lambda: di.tokens() == (3010, 30))
        di.control("stop")
        world.call(requests.UpdateMember(member_id=shown.id, spec=shown.spec.model_copy(update={"model": "another"})))
        say(4000)
        assert (di.member.model, di.tokens()) == ("another", (7010, 40))
        task = world.script({"text": "Found.", "tokens": 8000, "wait": 1})
        di.ending(di.send(di.cli.agents.start(task), "Started."))
        di.until(lambda: di.tokens() == (15_030, 70))

        reset = int(time.time()) + 3600
        window = {"used-percent": "100", "window-minutes": "300", "reset-at": str(reset)}
        headers = {f"x-codex-primary-{name}": value for name, value in window.items()}
        di.ending(di.send(too_many_requests(type="usage_limit_reached", code=None) | {"headers": headers}))
        (shown,) = di.member.limits
        assert (shown.name, shown.used_percent, shown.resets_at.timestamp()) == ("5h", 100, reset)
    finally:
        di.control("stop")
