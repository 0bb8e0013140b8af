import pytest

from golutra_py.protocol import tasks

pytestmark = pytest.mark.slow


async def test_a_listed_task_has_its_text_and_position_exactly(project):
    body = '["a"] \\ \x00 \u2028 中文 🎉'
    first, second = await project.add_task("[1]", body=body), await project.add_task("null", check="", merge=True)
    project.office.store.tasks.update(first, note=body, position=1 + 2**-50)
    listed = await project.office.call(tasks.ListTasks(workspace_id=project.office.workspace_id))
    assert listed == [project.task(first), project.task(second)]
    assert [(task.title, task.body, task.note, task.position, task.has_own_check, task.merge) for task in listed] == [
        ("[1]", body, body, 1 + 2**-50, False, False),
        ("null", "", "", 2, True, True),
    ]
    assert [bool(task.check) for task in listed] == [True, False]
