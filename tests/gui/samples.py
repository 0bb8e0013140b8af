"""Questions and replies as the engine sends them, and ways to put them before a window."""

from datetime import UTC, datetime

from golutra_py.protocol.events import MemberChanged, MessageChanged
from golutra_py.protocol.models import Message, Option, Question, Status, Step, Todo, Usage
from golutra_py.protocol.phrases import Phrase

DIFF = """--- a/src/retry.py
+++ b/src/retry.py
@@ -8,3 +8,6 @@
 def retry(call, attempts=3):
     for _ in range(attempts):
-        return call()
+        try:
+            return call()
+        except TimeoutError:
+            time.sleep(0.2)
"""
FINDING = "The loop in `src/retry.py:9` **returns on its first pass**.\n\n- [x] Find the cause\n- [ ] Back off"


def question(kind, text, *options, **fields):
    """Each option is a label, a description and an effect."""
    options = [Option(label=label, description=more, effect=effect) for label, more, effect in options]
    fields = {"id": "q", "conversation_id": 1} | fields
    return Question(kind=kind.code(), text=text, options=options, **fields)


YES, NO = ("Yes", "", "once"), ("No", "", "refuse")
ALWAYS = ("Yes, allow all edits in src/ during this session (shift+tab)", "", "always")
STORES = [
    ("SQLite", "One file, no server. Enough for a single machine, and the simplest to back up.", "none"),
    ("PostgreSQL", "Needs a server, and copes with many writers at once.", "none"),
    ("Redis", "The fastest, but it keeps everything in memory.", "none"),
    ("Type something", "", "words"),
]
PLAN = "# Retry uploads\n\n" + "".join(f"{n}. Change `upload_{n}()` so that it **backs off**.\n" for n in range(1, 31))
QUESTIONS = {
    "command": question(Phrase.PERMISSION, "Bash command\n\nrm -rf build && make", YES, NO),
    "edit": question(Phrase.PERMISSION, "Edit src/retry.py", YES, ALWAYS, NO, diff=DIFF + "+# more\n" * 80),
    "question": question(Phrase.QUESTION, "Which **store** should it use?", *STORES, number=2, count=3),
    "several": question(Phrase.QUESTION, "Which stores must it support?", *STORES, multiple=True),
    "plan": question(Phrase.PLAN, PLAN, ("Yes, and auto-accept edits", "", "always"), YES, NO),
    "menu": question(Phrase.MENU, "You have hit your limit.", ("Stop and wait", "", "none"), ("Upgrade", "", "none")),
}
TODOS = [Todo(text="Find it", state="done"), Todo(text="Fix it", state="doing"), Todo(text="Tell bob", state="todo")]
FAILURE = "".join(f"test_{n} PASSED\n" for n in range(60)) + "1 failed, 60 passed"
STEPS = [
    Step(kind="remark", text="Let me look at the *uploader*."),
    Step(kind="tool", tool="Read", text="src/retry.py", path="src/retry.py", status="ok"),
    Step(kind="tool", tool="Bash", text="pytest -q", status="failed", output=FAILURE),
    Step(kind="remark", text=FINDING),
    Step(kind="tool", tool="Edit", text="src/retry.py", path="src/retry.py", status="ok", diff=DIFF),
    Step(kind="tool", tool="TodoWrite", text="", status="ok", todos=TODOS),
]
USAGE = Usage(input_tokens=48_200, output_tokens=910, cached_tokens=0)


def ask(window, member, asked):
    fields = {"status": Status.NEEDS_YOU, "question": asked, "detail": asked.kind}
    window.mirror.apply(MemberChanged(member=member.model_copy(update=fields), chat=None))


def show_reply(window, text="Fixed.", **fields):
    """Put a message of the id 1,000,000 into the open conversation, or replace it."""
    fields = {
        "id": 1_000_000,
        "conversation_id": window.chat.conversation.id,
        "created_at": datetime.now(UTC),
        "author": "ada",
        "author_kind": "member",
        "member_id": None,
        "reply_to": None,
        "streaming": False,
        "steps": [],
        "deliveries": [],
        **fields,
    }
    window.mirror.apply(MessageChanged(message=(message := Message(text=text, **fields))))
    window.chat.transcript.refresh()
    return message
