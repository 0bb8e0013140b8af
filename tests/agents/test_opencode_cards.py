"""OpenCode's cards, steps, usage and panels, on events and screens of the real CLI."""

import json

from golutra_py.agents.adapters.opencode import screen
from golutra_py.agents.adapters.opencode.events import Events
from golutra_py.agents.observations import Activity, Answer, Ended, Outcome, QuestionKind, Spent, ToolEnded, UsedTool
from tests.agents import screens
from tests.agents.test_opencode_events import records, story, up_to


def waiting_for(records, reply):
    events = Events(0)
    story(up_to(records, reply)[0], events)
    assert events.activity is Activity.BLOCKED
    return events.requests.first


def entries(records, kind):
    events = Events(0)
    found = (entry for record in records for entry in events.parse(record))
    return list({entry.key: entry for entry in found if isinstance(entry, kind)}.values())


def test_questions_come_one_by_one_and_are_answered_together():
    request = waiting_for(records("questions"), "question.replied")
    assert (request.question.text, request.question.options[1].description) == ("Which **database**?", "About Postgres")
    assert request.take(Answer((2,), "DuckDB")) is None
    assert (request.question.number, request.question.count, request.question.multiple) == (2, 2, True)
    assert request.take(Answer((0, 2))) == {"answers": [["DuckDB"], ["Lint", "Tests"]]}


def test_the_first_of_several_requests_is_whole_and_takes_a_reason():
    request = waiting_for(records("calls"), "permission.replied")
    assert (request.question.text, request.question.diff.count("\n+line")) == ("edit\n\n/x/project/big.txt", 80)
    assert request.take(Answer((2,), "Too long")) == {"reply": "reject", "message": "Too long"}


def test_a_refusal_with_a_reason_lets_the_turn_go_on():
    assert story(records("refused-with-reason"))[-2:] == ["ok", Ended(Outcome.DONE)]


def test_a_plan_is_its_file_and_a_models_question_cannot_name_one(tmp_path):
    text = json.dumps(records("plan")).replace('"root": "/"', f'"root": {json.dumps(str(tmp_path))}')
    path = tmp_path / text.partition("Plan at ")[2].partition(" ")[0]
    path.parent.mkdir(parents=True)
    path.write_text("# The plan")
    plan = waiting_for(json.loads(text), "question.replied").question
    assert (plan.kind, plan.text, [one.effect for one in plan.options]) == (
        QuestionKind.PLAN,
        "# The plan",
        ["once", "refuse"],
    )
    assert (
        waiting_for(json.loads(text.replace("plan_exit", "question")), "question.replied").question.kind
        is QuestionKind.QUESTION
    )


def test_steps_have_their_results_and_the_to_do_list():
    ended = {entry.key: entry for entry in entries(records("calls"), ToolEnded)}
    used = {entry.tool: entry for entry in entries(records("calls"), UsedTool)}
    failed = {tool: ended[call.key].failed for tool, call in used.items()}
    assert failed == {"write": False, "edit": False, "bash": True, "read": True, "todowrite": False}
    assert ended[used["edit"].key].diff.endswith(" one\n-two\n+2\n three")
    assert [(todo.text, todo.state) for todo in used["todowrite"].todos] == [("A", "done"), ("B", "doing")]


def test_each_reply_counts_once_with_no_made_up_cost_and_a_forks_copy_not_at_all():
    spent = entries(records("questions"), Spent)
    assert [(one.model, one.input_tokens, one.output_tokens, one.cost) for one in spent] == [
        ("scripted", 10, 10, None)
    ] * 2
    session = records("questions")[0]["properties"]["sessionID"]
    fork = {"type": "session.created", "properties": {"sessionID": session, "info": {"time": {"created": 2e12}}}}
    assert entries([fork, *records("questions")], Spent) == []


def test_a_panel_is_read_without_the_conversation_behind_it():
    rows = [row.strip() for row in screen.panel_rows(screens.load("opencode", "status")[0]) if row.strip()]
    assert rows == ["Status", "No MCP Servers", "No Formatters", "No Plugins"]
    assert screen.panel_rows(screens.load("opencode", "prose")[0]) == []
