"""A repository in the `office` whose members work on tasks."""

from golutra_py.protocol import task_tools, tasks
from golutra_py.server import tool_tasks
from golutra_py.shells.agent import Agent
from tests.merging.project import Project


class BoardProject(Project):
    def does(self, name, *turns):
        """Script a member's turns. Each is the files to write, None as content to delete one; or None to stay open."""
        tree, remaining = getattr(self, name), iter(turns)

        def answers(prompt):
            if (files := next(remaining, {})) is None:
                return None
            for path, content in files.items():
                (tree.root / path).unlink() if content is None else tree.write(path, content)
            return "Done."

        self.office.runner(name).answers = answers

    def prompts(self, name="ada"):
        return self.office.runner(name).prompts

    async def add_task(self, title="Fix it", *names, **spec):
        spec = tasks.TaskSpec(title=title, member_ids=[self.office.member(name).id for name in names], **spec)
        return (
            await self.office.call(tasks.AddTask(workspace_id=self.office.workspace_id, spec=spec, env=self.env))
        ).id

    def task(self, task_id):
        return self.office.store.tasks.describe(task_id)

    async def reaches(self, task_id, state):
        await self.office.until(lambda: self.task(task_id).state == state and not self.is_at_work(task_id))
        return self.task(task_id)

    def is_at_work(self, task_id):
        return any(one.state in ("preparing", "checking", "merging") for one in self.task(task_id).attempts)

    async def has_prompts(self, count, name="ada"):
        await self.office.until(lambda: len(self.prompts(name)) >= count)
        await self.office.rest()
        return self.prompts(name)[-1]

    async def act(self, request_class, task_id, name=None):
        fields = {"member_id": self.office.member(name).id} if name else {}
        return await self.office.call(request_class(task_id=task_id, **fields))

    async def tool(self, name, tool, **arguments):
        """Call a team tool as that member."""
        definition = next(one for one in task_tools.TASK_TOOLS if one.name == tool)
        agent = Agent(name, self.office.member(name).id)
        return await getattr(tool_tasks, tool)(self.office.engine, definition.arguments(**arguments), agent)

    async def restart_engine(self):
        """Kill the engine and start another, whose members have their environment as a login shell would give it."""
        await self.office.kill()
        self.office.open()
        self.office.engine.workplaces.offer(self.office.workspace_id, self.env)
