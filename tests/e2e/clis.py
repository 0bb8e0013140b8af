"""What each CLI can do, and how its tools and its wording differ. capabilities.py explains the columns."""

from datetime import UTC, datetime

from golutra_py.protocol.phrases import Phrase
from tests.e2e.capabilities import (
    Agents,
    Cli,
    Commands,
    Compaction,
    Field,
    Form,
    Limit,
    Plans,
    Refusals,
    Requests,
    Retry,
    Shells,
    ToDos,
    Typing,
    Usage,
)

LONG_FILE = "".join(f"line {number}\n" for number in range(80))
LONG_PLAN = "# Plan\n\n" + "".join(f"{number}. **Step** {number}\n" for number in range(1, 61))
LONG_REPLY = {"text": " ".join(str(number * 7919) for number in range(900)), "chunk": 9000}
ENDLESS_REPLY = {"text": "Never finished. " * 99, "chunk": 16, "delay": 0.3}
TOKENS_OF_A_CALL = 10  # what the scripted model reports, both in and out
RETRY, RETRY_AT = Phrase.MODEL_RETRY, Phrase.MODEL_RETRY_AT


def call(tool, /, **arguments):
    return {"tool": tool, "args": arguments}


def options(*labels):
    return [{"label": label, "description": f"About {label}"} for label in labels]


def too_many_requests(text="slow down", *, wait=None, **error):
    return {"status": 429, "text": text, "error": error, "headers": {} if wait is None else {"retry-after": str(wait)}}


DATABASE = {"question": "Which **database**?", "header": "Store", "options": options("SQLite", "Redis")}
CHECKS = {"question": "Which checks?", "header": "Checks", "options": options("Lint", "Types", "Tests")}
ONE_DATABASE, SOME_CHECKS = DATABASE | {"multiSelect": False}, CHECKS | {"multiSelect": True}
ABOUT_DATABASES = ["About SQLite", "About Redis", ""]
HALF_DONE = [("Test", "done"), ("Ship", "doing")]
TO_DOS = [("Test", "completed"), ("Ship", "in_progress")]
SLOW_CALL, SLOW_WORDS = {"wait": 5, "shell": "echo hi"}, {"wait": 5, "text": "One."}


def checks_and_database(tool):
    fields = [
        Field("Which checks?", [0, 2, 3], "Docs", multiple=True),
        Field("Which **database**?", [1], descriptions=ABOUT_DATABASES),
    ]
    return Form(call(tool, questions=[SOME_CHECKS, ONE_DATABASE]), fields, "*Lint, Tests, Docs*Redis*")


def database_in_words(tool, repeats):
    answer = Field("Which **database**?", [2], "Duck\n" + "and more " * repeats + "DB")
    return Form(call(tool, questions=[ONE_DATABASE]), [answer], "*and more DB*")


CLAUDE = Cli(
    "claude",
    read=lambda path: call("Read", file_path=path),
    write=lambda path, text: call("Write", file_path=path, content=text),
    edit=lambda path, old, new: call("Edit", file_path=path, old_string=old, new_string=new),
    requests=Requests(
        "sh -c 'echo bad; exit 1'",
        output="Exit code 1\nbad",
        titles=("Write: long.txt", "Edit: a.py"),
        step_has_the_cards_diff=True,
        at_once=2,
    ),
    refusals=Refusals(-1, reason_joins_the_turn=True),
    form=checks_and_database("AskUserQuestion"),
    single_questions={
        "words": database_in_words("AskUserQuestion", 150),
        "several": Form(
            call("AskUserQuestion", questions=[SOME_CHECKS]), [Field("Which checks?", [1], multiple=True)], "*Types*"
        ),
    },
    plans=Plans(
        call("ExitPlanMode"),
        no=-1,
        yes=1,
        effects=["always", "once", "refuse"],
        file=r"/\S+/\.claude/plans/[\w-]+\.md",
        approval="approved your plan",
        builds_in_the_reply=True,
    ),
    to_dos=ToDos(
        [
            *(call("TaskCreate", subject=text, description=text) for text in ("Read", "Write")),
            call("TaskUpdate", taskId="1", status="completed"),
        ],
        [("Read", "done"), ("Write", "todo")],
    ),
    steered_during={"call": SLOW_CALL, "words": SLOW_WORDS},
    typing=Typing(shown="until [ -e typed ]", queued="queued messages"),
    commands=Commands(
        {"/context": "## Context Usage*", "/cost": "*Total duration*", "/status": "*Session ID*"}, {"/compact": "*"}
    ),
    compactions={
        "command": Compaction(typed="/compact"),
        "overflow": Compaction(error="prompt is too long: 300000 tokens > 200000 maximum"),
        "size": Compaction(tokens=990_000),
    },
    agents=Agents(
        lambda prompt: call("Agent", description="Count files", prompt=prompt),
        stoppable=True,
    ),
    shells=Shells({"run_in_background": True}, report="It has ended.", quotes_the_description=True),
    short_retry=Retry(too_many_requests(wait=3, type="rate_limit_error"), (RETRY_AT,)),
)

CODEX = Cli(
    "codex",
    read=lambda path: {"shell": f"cat '{path}'"},
    write=lambda path, text: {"shell": f"printf {text} > '{path}'"},
    typing=Typing(ENDLESS_REPLY, shown="Never finished."),
    commands=Commands(
        {
            "/status": "*Token usage*",
            "/pwd": "*{project}*",
            "/mcp": "*team: connected*",
            "/hooks": "*SessionStart*",
            "/diff": "*git*",
        },
        {"/status": "*"},
        templates=("/init ", "/review the commas"),
    ),
    agents=Agents(
        lambda prompt: call("spawn_agent", message=prompt),
        stoppable=False,
        listed_by_prompt=True,
        result_is_the_reply=True,
        shell_arguments={"yield_time_ms": 30_000},
    ),
    short_retry=Retry(too_many_requests(wait=2), (RETRY,), "*429 Too Many Requests*"),
)

GEMINI = Cli(
    "gemini",
    read=lambda path: call("read_file", file_path=path),
    write=lambda path, text: call("write_file", file_path=path, content=text),
    edit=lambda path, old, new: call("replace", file_path=path, instruction="Mend", old_string=old, new_string=new),
    requests=Requests(
        "echo oops; touch x/y",
        output="oops\n*Exit Code: 1",
        command_card="{command}\n*",
        yes="Allow once",
        diff="* one\n-two\n+2",
        at_once=4,
    ),
    refusals=Refusals("No", reason_joins_the_turn=False),
    form=Form(
        call(
            "ask_user",
            questions=[
                DATABASE | {"type": "choice"},
                SOME_CHECKS | {"type": "choice"},
                {"question": "What name?", "header": "Name", "type": "text"},
            ],
        ),
        [
            Field("Which **database**?", ["Redis"], descriptions=ABOUT_DATABASES),
            Field("Which checks?", ["Lint", "Tests"], multiple=True),
            Field("What name?", ["Enter your"], "2 words\nand more"),
        ],
        '*{"0":"Redis","1":"Lint, Tests","2":"2 wordsnand more"}*',
    ),
    single_questions={
        "words": Form(
            call("ask_user", questions=[ONE_DATABASE | {"type": "choice"}]),
            [Field("Which **database**?", ["Enter"], "DuckDB")],
            '*"DuckDB"*',
        ),
        "several": Form(
            call("ask_user", questions=[DATABASE | {"type": "choice", "multiSelect": True}]),
            [Field("Which **database**?", ["Redis", "Enter"], "DuckDB", multiple=True)],
            '*"Redis, DuckDB"*',
        ),
    },
    plans=Plans(
        call("exit_plan_mode", plan_filename="p.md"),
        no="Type your feedback",
        yes="Yes, manually",
        file=r"\.gemini/tmp/[\w/-]+/plans",
        file_name="p.md",
        feedback_is_a_result=True,
        approval="approved",
        builds_in_the_reply=True,
    ),
    to_dos=ToDos(
        [call("write_todos", todos=[{"description": text, "status": state} for text, state in TO_DOS])],
        HALF_DONE,
        asks=True,
    ),
    steering_shows=("{text}", "Type your"),
    commands=Commands({"/stats": "*Session ID*", "/about": "*CLI Version*", "/hooks": "*[Hh]ooks*"}, {"/stats": "*"}),
    shells=Shells({"is_background": True}),
    short_retry=Retry(too_many_requests(), (RETRY, RETRY_AT), "*Rate limit reached*", shown_within=15),
    limit=Limit(
        lambda reset: too_many_requests("Quota exceeded. Please retry in 7200s"), off_by=120, menu="Usage limit reached"
    ),
    usage=Usage(
        ("turn", "turn", "turn", "/compress", "restart", "sub-agent"),
        "gemini-2.5-pro",
        1_048_576,
        "both",
        sub_agent=lambda script: call(
            "invoke_agent",
            agent_name="generalist",
            prompt=script(call("complete_task", result={"response": "Seven"}) | {"tokens": 300}),
        ),
    ),
)

QWEN_SUMMARY = {"text": "<state_snapshot>SUMMARY</state_snapshot>"}
QWEN = Cli(
    "qwen",
    read=lambda path: call("read_file", file_path=path),
    write=lambda path, text: call("write_file", file_path=path, content=text),
    edit=lambda path, old, new: call("edit", file_path=path, old_string=old, new_string=new),
    requests=Requests(
        "sh -c 'echo bad; exit 1'", output="bad", titles=("write_file: long.txt", "edit: a.py"), at_once=2
    ),
    refusals=Refusals("否", reason_joins_the_turn=False),  # as its tuned user reads it
    form=checks_and_database("ask_user_question"),
    single_questions={"words": database_in_words("ask_user_question", 30)},
    plans=Plans(
        call("exit_plan_mode", plan=LONG_PLAN),
        no=-1,
        yes=2,
        effects=["always", "always", "once", "refuse"],
        feedback_ends_the_turn=True,
        approval="approved",
    ),
    to_dos=ToDos(
        [call("todo_write", todos=[{"id": text, "content": text, "status": state} for text, state in TO_DOS])],
        HALF_DONE,
    ),
    steered_during={"call": SLOW_CALL, "words": SLOW_WORDS},
    typing=Typing({"text": "first " * 20, "chunk": 6, "delay": 0.2}),
    commands=Commands(
        {"/context": "*Context*", "/stats": "*Tokens*", "/status": "*Session ID*"}, {}, templates=("/greet bob ",)
    ),
    compactions={
        "command": Compaction(tokens=50_000, typed="/compress", summary=QWEN_SUMMARY | {"tokens": 49_000}),
        "size": Compaction(tokens=990_000, summary=QWEN_SUMMARY | {"tokens": 989_000}),
    },
    agents=Agents(
        lambda prompt: call("agent", description="Count files", prompt=prompt, subagent_type="general-purpose"),
        stoppable=False,
    ),
    shells=Shells({"is_background": True}, report="*"),
    long_retries={
        "soon": Retry(too_many_requests(), (RETRY,), "Rate limit: *429 slow down*", shown_within=15),
        "later": Retry(too_many_requests(wait=50), (RETRY_AT,), "*429 Too Many*", (5, 50), 15, sleeps_on=True),
    },
    limit=Limit(
        lambda reset: too_many_requests(
            "Your quota has been exhausted. "
            f"The quota will reset at {datetime.fromtimestamp(reset, UTC):%m-%d %H:%M:%S} UTC."
        )
    ),
    usage=Usage(
        ("restart", "turn", "/compress", "turn", "/branch", "turn"),
        "scripted",
        150_000,
        "input",
        counts_side_requests=True,
    ),
)

OPENCODE = Cli(
    "opencode",
    read=lambda path: call("read", filePath=path),
    write=lambda path, text: call("write", filePath=path, content=text),
    edit=lambda path, old, new: call("edit", filePath=path, oldString=old, newString=new),
    requests=Requests(
        "echo oops; exit 1", output="oops\n", command_card="bash\n\n{command}", yes="Allow once", diff="* one\n-two\n+2"
    ),
    refusals=Refusals("Reject", reason_joins_the_turn=True, key="Escape"),
    form=Form(
        call("question", questions=[DATABASE, CHECKS | {"multiple": True}]),
        [
            Field("Which **database**?", ["Type your own"], "DuckDB", descriptions=ABOUT_DATABASES),
            Field("Which checks?", ["Lint", "Tests"], multiple=True),
        ],
        "*DuckDB*Lint, Tests*",
    ),
    plans=Plans(
        call("plan_exit"),
        no="No",
        yes="Yes",
        file=r"/[^ ]+/plans/[\w-]+\.md",
        asks_to_write=True,
        approval_prompt="has been approved",
    ),
    to_dos=ToDos(
        [call("todowrite", todos=[{"content": text, "status": state, "priority": "high"} for text, state in TO_DOS])],
        HALF_DONE,
    ),
    steering_shows=("QUEUED",),
    typing=Typing(shown="until [ -e typed ]", queued="QUEUED"),
    commands=Commands({"/status": "*MCP Servers*"}, {"/greet": "Be polite", "/compact": "Condense the conversation"}),
    compactions={
        "overflow": Compaction(error="prompt is too long: 210000 tokens > 200000 maximum", noted_with_the_reply=True),
        "size": Compaction(tokens=50_000, noted_with_the_reply=True),  # its profile has room for 64,000
    },
    agents=Agents(
        lambda prompt: call("task", description="Count files", prompt=prompt, subagent_type="general", background=True),
        stoppable=True,
    ),
    keeps_cut_words=True,
    long_retries={"later": Retry(too_many_requests(wait=7200), (RETRY_AT,), "slow down", (7100, 7300))},
    limit=Limit(
        lambda reset: too_many_requests("Used up", wait=0, type="usage_limit_reached", resets_at=reset), "Used up"
    ),
    usage=Usage(
        ("turn", "/compact", "restart", "sub-agent"),
        "scripted",
        200_000,
        "both",
        counts_a_summary=True,
        sub_agent=lambda script: call(
            "task", description="Count", prompt=script({"text": "7", "tokens": 300}), subagent_type="general"
        ),
        cost_of_a_turn=0.0181,
    ),
)

COPILOT_FIELDS = {
    "store": {"type": "string", "title": "Database", "enum": ["SQLite", "Redis"]},
    "checks": {"type": "array", "items": {"type": "string", "enum": ["Lint", "Types", "Tests"]}},
    "ship": {"type": "boolean", "description": "Ship it today?"},
}
COPILOT_TO_DOS = "INSERT INTO todos (id, title, status) VALUES ('a', 'Test', 'done'), ('b', 'Ship', 'in_progress')"
COPILOT = Cli(
    "copilot",
    read=lambda path: call("view", path=path),
    write=lambda path, text: call("create", path=path, file_text=text),
    edit=lambda path, old, new: call("edit", path=path, old_str=old, new_str=new),
    requests=Requests(
        "".join(f"touch file{number}\n" for number in range(60)) + "echo oops; false",
        output="oops",
        titles=("long.txt", "a.py"),
        diff="--- a.py\n+++ a.py\n@@* one\n-two\n+2*",
        step_has_the_cards_diff=True,
    ),
    refusals=Refusals(-1, reason_joins_the_turn=True, line_break=" "),
    form=Form(
        call("ask_user", message="Before I begin:", requestedSchema={"properties": COPILOT_FIELDS}),
        [
            Field("Before I begin:\n\nDatabase", ["Type your own"], "DuckDB"),
            Field("Before I begin:\n\nchecks", ["Lint", "Tests"], multiple=True),
            Field("Before I begin:\n\nship\n\nShip it today?", ["No"]),
        ],
        "*store=DuckDB, checks=Lint, Tests, ship=false*",
    ),
    plans=Plans(
        call("exit_plan_mode", summary=LONG_PLAN),
        no="No",
        yes="Accept the plan and build",
        trims=True,
        feedback_is_a_result=True,
    ),
    to_dos=ToDos([call("sql", description="Plan", query=COPILOT_TO_DOS)], HALF_DONE),
    steered_during={"call": SLOW_CALL | {"wait": 3}},
    commands=Commands({"/context": "```text\n● Context Usage*"}, {}),
    compactions={"command": Compaction(sent="/compact", prints=True)},
    agents=Agents(
        lambda prompt: call(
            "task", description="Count files", prompt=prompt, agent_type="explore", name="looker", mode="background"
        ),
        stoppable=True,
        result_is_a_tools=True,
    ),
    shells=Shells({"mode": "async"}, report="It has ended.", end_is_a_result=True, asks=True),
    long_retries={"later": Retry(too_many_requests(wait=40), (RETRY,), "Rate limit: HTTP 429")},
    limit=Limit(
        lambda reset: too_many_requests("No quota left. Try again in 2 hours.", code="insufficient_quota"),
        "*No quota left*",
        off_by=120,
    ),
    usage=Usage(("restart", "turn", "/fork", "turn"), None, None, None),
)

PI = Cli(
    "pi",
    read=lambda path: call("read", path=path),
    write=lambda path, text: call("write", path=path, content=text),
    edit=lambda path, old, new: call("edit", path=path, edits=[{"oldText": old, "newText": new}]),
    requests=Requests(
        "touch filled" + " # filler\n" * 60 + "sh -c 'echo bad; exit 1'",
        output="*bad*",
        command_effects=["once", "always", "refuse"],
        diff="*-two\n+2*",
    ),
    refusals=Refusals("No", reason_joins_the_turn=False),
    steered_during={"call": SLOW_CALL | {"wait": 3}},
    commands=Commands({"/session": "*Tokens*"}, dict.fromkeys(("/compact", "/colour", "/greet"), "*")),
    compactions={
        "command": Compaction(sent="/compact"),
        "overflow": Compaction(error="Your input exceeds the context window"),
        "size": Compaction(tokens=125_000),
    },
    long_retries={"busy": Retry({"status": 503, "text": "busy now", "then": {"wait": 100}}, (RETRY,), "*busy now*")},
    limit=Limit(
        lambda reset: too_many_requests("You exceeded your current quota", type="insufficient_quota", resets_at=reset),
        "*current quota*",
    ),
    usage=Usage(("call", "restart", "turn"), "scripted", None, "both"),
)

CLIS = {cli.name: cli for cli in (CLAUDE, CODEX, GEMINI, QWEN, OPENCODE, COPILOT, PI)}
