"""A person takes a CLI's last turn back, each CLI in its own way. Most put the prompt back into the box."""

from golutra_py.protocol.phrases import Phrase
from tests.e2e.set_ups import on, tuned


def press_in_turn(chat, *keys_and_what_they_show):
    for *keys, shown in keys_and_what_they_show:
        chat.keys(*keys)
        chat.until_shown(shown)


def rewind_claude(chat):
    press_in_turn(chat, ("/rewind ", "❯\xa0/rewind"), ("Enter", "❯ (current)"))
    chat.until(lambda: chat.member.question)  # each menu drops keys that come at once
    chat.keys("Up")
    chat.until(lambda: "❯ (current)" not in chat.screen)  # in a long list, that row scrolls away
    press_in_turn(chat, ("Enter", "1. Restore conversation"))
    chat.until(lambda: (menu := chat.member.question) and "Restore conversation" in str(menu))
    chat.keys("Enter")
    chat.until(chat.notes)
    chat.keys("C-u")


def rewind_codex(chat):
    press_in_turn(chat, ("Escape", "esc again"), ("Escape", "rewind"))
    chat.keys("Enter")
    chat.until(chat.notes)
    chat.until_there_is_a_draft()
    chat.keys("C-c")


def rewind_gemini(chat):
    # It takes an Enter within 30 ms of a letter for a pasted line break, unless a key such as End comes between.
    press_in_turn(
        chat, ("/rewind ", "End", "* /rewind"), ("Enter", "Stay at current"), ("Up", "● ["), ("Enter", "Do nothing")
    )
    chat.keys("Enter")
    chat.until_there_is_a_draft()
    chat.keys("C-c")


def rewind_qwen(chat):
    if "-- INSERT --" in chat.screen:
        press_in_turn(chat, ("Escape", "-- NORMAL --"))
    chat.keys("\x1b[27u" * 2)  # Esc twice: on a busy machine it ignores its own `/rewind`
    for _ in ("the turn", "what to restore"):
        chat.until(lambda: (menu := chat.member.question) and menu.id)
        chat.keys("Enter")
    chat.until(chat.notes)
    chat.until_there_is_a_draft()
    chat.keys("C-c")


def rewind_opencode(chat):
    chat.ending(chat.post("/undo", command=True))
    chat.until(chat.notes)


REWIND = {
    "claude": rewind_claude,
    "codex": rewind_codex,
    "gemini": rewind_gemini,
    "qwen": rewind_qwen,
    "opencode": rewind_opencode,
}


@on(tuned(*REWIND))
def test_a_rewind_is_one_line_and_replies_stay_exact(chat):
    name = chat.cli.name
    if name in ("codex", "qwen"):
        chat.control("restart_fresh")  # they can refuse to rewind a conversation that was steered or compacted
    chat.ask("Kept.")
    chat.reply_to(forgotten := chat.send("Forgotten."))
    expected = chat.transcript()

    REWIND[name](chat)
    expected += [("user", "/undo")] if name == "opencode" else []
    expected += [("system", chat.note(Phrase.REWOUND))]
    chat.reply_to(message := chat.send("**One**"))
    expected += [("user", message.text), ("member", "**One**")]
    if name == "codex":  # a rewind moves it to a new record, which it must also resume
        chat.control("stop")
        chat.reply_to(message := chat.send("**Two**"))
        expected += [("user", message.text), ("member", "**Two**")]

    assert chat.transcript() == expected
    assert str(chat.notes()[0]) == "ada's conversation was rewound. It no longer remembers its last turns."
    assert chat.said()[:2] == ["Kept.", "Forgotten."]
    assert forgotten.text not in chat.last_call.body
