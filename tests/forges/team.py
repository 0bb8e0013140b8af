"""A `BoardProject` whose tasks end as pull requests."""

from golutra_py.protocol import pull_requests, tasks
from tests.board.team import BoardProject

ENDING = "Done.\n\n```commit\nChange c\n```\n\n`````pull-request\nAdd c\n## Why\n```sh\ncat c\n```\n`````"


class ForgeProject(BoardProject):
    def does(self, name, *turns):
        """As on the board, with a description in each reply. A request for only that takes no turn of the script."""
        super().does(name, *turns)
        runner = self.office.runner(name)
        works = runner.answers
        runner.answers = lambda prompt: ENDING if "Answer with only" in prompt else works(prompt) and ENDING

    async def add_from(self, *names, title="", issue="", branch=None, target=None, **spec):
        spec = tasks.TaskSpec(title=title, member_ids=[self.office.member(name).id for name in names], **spec)
        where = {"issue": str(issue), "branch": branch, "target": target}
        request = tasks.AddTask(workspace_id=self.office.workspace_id, spec=spec, env=self.env, **where)
        return (await self.office.call(request)).id

    async def proposed(self, *later_turns, **spec):
        """Return a task whose pull request, number 1, adds the file `c`."""
        self.does("ada", {"c": "one\ntwo\n"}, *later_turns)
        task_id = await self.add_task("Add a file", "ada", pr=True, **spec)
        assert (await self.at_rest(task_id)).pull_request.state == "open", self.task(task_id)
        return task_id

    async def at_rest(self, task_id):
        def has_stopped():
            task = self.task(task_id)
            is_starting = task.state == "todo" and not task.held
            return not (is_starting or any(one.is_under_way for one in task.attempts))

        await self.office.until(has_stopped)
        return self.task(task_id)

    async def ask(self, request_class, task_id, **fields):
        await self.office.call(request_class(task_id=task_id, env=self.env, **fields))
        return await self.at_rest(task_id)

    async def news(self, task_id):
        """Have the forge read, and return the task when all that follows has ended."""
        return await self.ask(tasks.RefreshPullRequest, task_id)

    async def comments(self, task_id):
        return await self.office.call(pull_requests.ListForgeComments(task_id=task_id))

    def pushed(self, number=1):
        """Return the subjects of a pull request's commits, the oldest first."""
        commits = f"main..{self.github.head(number)}"
        return self.github.bare.git("log", "--reverse", "--topo-order", "--format=%s", commits).splitlines()

    def pushed_file(self, path, number=1):
        return self.github.bare.git("show", f"{self.github.head(number)}:{path}")
