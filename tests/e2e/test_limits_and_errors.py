"""Cut streams, retries, used-up quotas, and turns that the CLI itself stops."""

import json
import time

import pytest

from golutra_py.protocol import requests
from golutra_py.protocol.phrases import Phrase, phrase_of
from tests.e2e.chatting import like
from tests.e2e.clis import CLIS, too_many_requests
from tests.e2e.set_ups import chat_with, having, on, subscribe_to_claude, tuned

CUT = {"text": "The parser is\n\nhalf", "cut": True, "then": {"text": "**WHOLE**"}}


def check_only_the_retry_is_left(chat, message):
    reply = chat.reply_to(message)
    assert (reply.text, reply.notice) == ("**WHOLE**", None)
    assert [step.text for step in reply.steps] == ([CUT["text"]] if chat.cli.keeps_cut_words else [])


def shown_retry(chat, retry):
    def shown():
        code = chat.member.detail
        return phrase_of(code) in retry.phrases and like(code.detail, retry.words) and code

    return chat.until(shown, retry.shown_within)


@on(tuned(*CLIS), core=["qwen"])
def test_after_a_cut_stream_the_answer_is_the_retrys_words(chat):
    check_only_the_retry_is_left(chat, chat.send(CUT))


@on(tuned(*having("short_retry")))
def test_a_retry_shows_its_reason_and_leaves_no_trace(chat):
    message = chat.send(chat.cli.short_retry.step | {"then": CUT})
    shown_retry(chat, chat.cli.short_retry)
    check_only_the_retry_is_left(chat, message)


@on(tuned(*having("long_retries")), each="long_retries", core=["opencode"])
def test_a_long_retry_shows_its_reason_and_can_be_stopped(chat, case):
    message = chat.send(case.step)
    code = shown_retry(chat, case)
    if case.seconds:
        assert case.seconds[0] < float(code.arguments["until"]) - time.time() <= case.seconds[1]
    chat.until(lambda: (notice := chat.world.thread(message)[-1].notice) and like(notice.detail, case.words))
    chat.control("interrupt")
    assert chat.ending(message).state == "cancelled"

    following = chat.send("Next.")
    if case.sleeps_on:
        chat.until_held_for(Phrase.PAUSED_UNTIL, following)
        assert chat.world.delivery(following).state == "queued"
    assert chat.reply_to(following).text == "Next."


@on(tuned(*having("limit")))
def test_a_used_up_quota_fails_the_message_with_its_reason_and_reset(chat):
    limit, reset = chat.cli.limit, int(time.time()) + 7200
    message = chat.send(limit.step(reset))
    if limit.menu:
        menu = chat.answer("Stop")
        assert (menu.kind.phrase, menu.text.startswith(limit.menu)) == (Phrase.MENU, True)
    delivery = chat.ending(message)
    assert delivery.state == "failed"
    assert like(delivery.reason.detail, limit.words)
    assert delivery.reason.phrase is Phrase.USAGE_LIMIT_UNTIL
    assert abs(float(delivery.reason.arguments["until"]) - reset) <= limit.off_by
    chat.check_it_answers()


@on(tuned("codex"))
def test_a_usage_limit_names_its_reset_and_the_member_goes_on_then(chat):
    world, reset = chat.world, int(time.time()) + 4
    window = {"used-percent": "100", "window-minutes": "300", "reset-at": str(reset)}
    headers = {f"x-codex-primary-{name}": value for name, value in window.items()}
    world.model.scripts["The usage limit has reset"] = [{"text": "Went on."}]
    message = chat.send(
        too_many_requests(type="usage_limit_reached", code=None, resets_at=reset) | {"headers": headers}
    )
    delivery = chat.ending(message)
    assert not any("hit your" in text for text in chat.replies(message))
    assert (delivery.state, delivery.reason.phrase) == ("failed", Phrase.USAGE_LIMIT_UNTIL)
    assert int(delivery.reason.arguments["until"]) == reset

    world.call(requests.ControlDelivery(delivery_id=delivery.id, action="resume_at_reset"))
    chat.until(lambda: world.delivery(message).state == "answered")
    (call,) = (call for call in world.model.calls if call.key == "The usage limit has reset")
    assert (call.started >= reset, chat.replies(message)[-1]) == (True, "Went on.")


def claudes_limit(reset, more=None):
    limit = {"status": "rejected", "representative-claim": "five_hour", "reset": reset} | (more or {})
    headers = {f"anthropic-ratelimit-unified-{name}": str(value) for name, value in limit.items()}
    return {"status": 429, "error": {"type": "rate_limit_error"}, "headers": headers}


@pytest.mark.full
@pytest.mark.parametrize("goes_on", [True, False])
def test_claudes_limit_is_no_answer_and_names_its_reset_unless_the_cli_goes_on(world, goes_on):
    subscribe_to_claude(world)
    chat = chat_with(world, "claude", "--settings", json.dumps({"autoContinueAtUsageLimit": goes_on}))
    reason = chat.ending(chat.send(claudes_limit(int(time.time()) + 7200))).reason
    assert reason.phrase is (Phrase.USAGE_LIMIT if goes_on else Phrase.USAGE_LIMIT_UNTIL)
    assert "5-hour limit" in str(reason)
    assert not any(chat.said())


@pytest.mark.full
def test_claudes_subscription_shows_its_windows_and_its_limits_menu_is_a_card(world):
    """Its status line has the windows only once there has been a reply, and does not run while a menu is open."""
    subscribe_to_claude(world)
    chat = chat_with(world, "claude", "--settings", '{"autoContinueAtUsageLimit": false}')
    reset = int(time.time()) + 7200
    used = {"5h-utilization": 1, "5h-reset": reset, "7d-utilization": 0.4, "7d-reset": reset + 86400}

    def windows():
        chat.until(lambda: chat.member.limits)
        return [(window["name"], window["used_percent"]) for window in chat.usage()["limits"]]

    chat.ask("Hello.")
    chat.ending(chat.send(claudes_limit(reset, used)))
    assert chat.card(Phrase.MENU).text == "What do you want to do?"
    assert windows()[0] == ("5h", 100)
    chat.answer("Stop and wait for limit")
    chat.until(lambda: len(chat.member.limits) == 2)
    assert windows() == [("5h", 100), ("7d", 40)]
    assert [window.resets_at.timestamp() for window in chat.member.limits] == [reset, reset + 86400]
    chat.check_it_answers("**Back**")


@on(tuned("qwen"))
def test_an_error_after_half_a_reply_is_no_answer_but_a_quoted_one_is(chat):
    message = chat.send({"text": "Half of it", "cut": True, "then": {"status": 400, "text": "no credit"}})
    delivery = chat.ending(message)
    assert (delivery.state, "400 no credit" in str(delivery.reason)) == ("failed", True)
    assert not any("Half of it" in text for text in chat.replies(message))
    chat.check_it_answers("[API Error: 400 no credit]")


@on(tuned("gemini"))
def test_an_empty_reply_is_asked_for_again_in_nobodys_name(chat):
    chat.world.model.scripts["[System: You successfully"] = [{"text": "The answer."}]
    assert chat.ask({"text": "Let me look.", "shell": "echo hi"}, "").text == "The answer."
    chat.check_it_answers()
    assert not any("[System" in text for text in chat.said("user"))


@on(tuned("claude", "gemini", "qwen"))
def test_prompts_that_a_hook_blocks_fail_with_its_reason(chat):
    texts = ["key FORBIDDEN" + "\nand more" * 50, "key FORBIDDEN again"]
    for message in [chat.post(text) for text in texts]:
        delivery = chat.ending(message)
        assert (delivery.state, delivery.reason) == ("failed", Phrase.PROMPT_BLOCKED.code("No secrets here"))
    chat.reply_to(following := chat.send("Next."))
    assert (chat.said()[-1], chat.said("user"), chat.notes()) == ("Next.", [*texts, following.text], [])


@on(tuned("gemini"))
def test_a_loop_that_the_cli_stops_fails_with_the_reason(chat):
    message = chat.send({"text": "I will try the same thing again and again now. " * 60, "chunk": 100})
    assert chat.answer("Keep loop detection").kind.phrase is Phrase.MENU
    delivery = chat.ending(message)
    assert (delivery.state, "A potential loop was detected" in str(delivery.reason)) == ("failed", True)
    chat.check_it_answers()
    assert not any("Potential loop" in text for text in chat.said("user"))
    assert chat.note(Phrase.REWOUND) not in chat.notes()
