"""What a reply shows beside its words. test_cards.py has the steps that edit and run."""

from tests.e2e.clis import call
from tests.e2e.set_ups import asking, having, on, tuned


def to_dos(step):
    return [(todo.text, todo.state) for todo in step.todos]


@on(asking(*having("to_dos")))
def test_its_tasks_are_a_to_do_list(chat):
    message = chat.send(*chat.cli.to_dos.steps, "Done.")
    if chat.cli.to_dos.asks:
        chat.answer("Allow once")
    assert to_dos(chat.reply_to(message).steps[-1]) == chat.cli.to_dos.shown


@on(asking("codex"))
def test_a_script_has_a_to_do_list_and_a_server_and_a_question_does_not_wait(chat):
    source = """
        await tools.update_plan({plan: [{step: 'Read', status: 'completed'}, {step: 'Serve', status: 'in_progress'}]});
        text(await tools.exec_command({cmd: "sleep 600", yield_time_ms: 300}));
    """
    asks = call("request_user_input_async", questions=[{"title": "Port?", "options": ["80", "81"]}])
    reply = chat.ask({"tool": "exec", "args": source}, asks, "Started.")
    assert reply.text == "Started.\n\nPort?\n- 80\n- 81"
    assert to_dos(reply.steps[0]) == [("Read", "done"), ("Serve", "doing")]
    assert chat.background() == [("shell", "sleep 600")]
    chat.command("/stop")
    chat.until(lambda: not chat.background())


@on(tuned("qwen"))
def test_a_stop_hooks_feedback_is_nobodys_message(chat):
    reply = chat.ask("UNTESTED")
    assert (reply.text, [step.text for step in reply.steps]) == ("ack", ["UNTESTED"])
    assert chat.news()[-1].id == reply.id
