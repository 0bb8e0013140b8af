"""An engine in the test's own process. Requests take the real handlers; members are scripted runners."""

import asyncio
import contextlib

from golutra_py.protocol import requests
from golutra_py.protocol.events import EVENT, WorkspaceCounted
from golutra_py.protocol.models import Settings
from golutra_py.server import handlers  # noqa: F401 - registers them
from golutra_py.server.broadcast import Listener
from golutra_py.server.dispatch import dispatch
from golutra_py.server.engine import Engine
from golutra_py.server.guard import Caller
from golutra_py.vcs.git import run_git
from tests.rig.scripted_runner import PlainEnvironments, ScriptedLauncher
from tests.rig.systems import IS_WINDOWS, SHELL_SETTINGS


def waits_for_the_system(task):
    step = task.get_coro()
    while getattr(step, "cr_code", None) not in (None, run_git.__code__, asyncio.to_thread.__code__):
        step = step.cr_await
    return hasattr(step, "cr_code")


class Office:
    def __init__(self, project):
        self.project = project
        self.events = []
        self.counts = {}  # by workspace id; they come on a timer, so they are kept out of `events`
        project.mkdir(exist_ok=True)

    async def __aenter__(self):
        self.open()
        self.configure()
        self.workspace_id = (await self.call(requests.OpenWorkspace(path=str(self.project)))).workspace.id
        if IS_WINDOWS:  # which has no sandbox, so its users say this once
            self.engine.sandboxes.choose(self.workspace_id, checks="off")
        return self

    async def __aexit__(self, *_):
        await self.close()

    def open(self):
        """Start an engine. Its members run only once the test awaits, so their runners can be scripted first."""
        self.engine = Engine(ScriptedLauncher, PlainEnvironments())
        self.store = self.engine.store
        self._listening = asyncio.create_task(self._listen())

    async def close(self):
        await self.engine.stop_processes()
        self._listening.cancel()
        self.store.database.close()

    async def kill(self):
        """End the engine as a crash would: nothing more is stored."""
        for member in self.store.members.all():
            self.engine.teams.member(member.id)._loop.cancel()
        await self.close()

    async def _listen(self):
        with self.engine.broadcast.subscribe(Listener()) as subscription:
            async for text in subscription.texts():
                if isinstance(event := EVENT.validate_json(text), WorkspaceCounted):
                    self.counts[event.workspace_id] = event.counts
                else:
                    self.events.append(event)

    def configure(self, **settings):
        self.engine.settings.write(Settings(display_name="ann", **SHELL_SETTINGS | settings))

    async def call(self, request, *, by=None):
        """Return the request's result. `by` names the member who asks, if not the user."""
        if "env" in type(request).model_fields and "env" not in request.model_fields_set:
            request = request.model_copy(update={"env": {}})
        caller = Caller(self.member(by).id if by else None)
        answer = await dispatch(self.engine, caller, type(request).__name__, request.model_dump_json().encode())
        return request.result_type().validate_json(answer)

    async def add(self, name, answers="ok", *, cli="claude", **spec):
        """Add a member and return its runner. `answers` is its every reply, or a function of the prompt."""
        await self.call(requests.AddMember(workspace_id=self.workspace_id, name=name, cli=cli, **spec))
        runner = self.runner(name)
        runner.answers = answers if callable(answers) else lambda prompt: answers
        await self.rest()
        return runner

    def member(self, name):
        return self.engine.teams.describe(self.workspace_id).member_named(name)

    def runner(self, name):
        return self.engine.launcher.runners[self.member(name).id]

    def conversation(self, name):
        return self.engine.teams.describe(self.workspace_id).conversation_named(name)

    def history(self, to):
        return self.store.messages.page(self.conversation(to).id, before=None, after=None, limit=1000)

    def flow(self, to):
        """Return each message's author and text, and where its deliveries stand."""
        return [
            (message.author, message.text_or_notice, *(f"{one.member} {one.state}" for one in message.deliveries))
            for message in self.history(to)
        ]

    def delivery(self, message):
        return self.store.messages.get(message.id).deliveries[0]

    async def send(self, to, text, *, by=None, **fields):
        request = requests.SendMessage(conversation_id=self.conversation(to).id, text=text, **fields)
        message = await self.call(request, by=by)
        await self.rest()
        return message

    async def control(self, name, action):
        await self.call(requests.ControlMember(member_id=self.member(name).id, action=action))
        await self.rest()

    async def control_delivery(self, message, action):
        await self.call(requests.ControlDelivery(delivery_id=self.delivery(message).id, action=action))
        await self.rest()

    async def rest(self):
        """Wait until the engine has nothing left to do: no callback is ready, and no task waits for git or a thread."""
        loop = asyncio.get_running_loop()
        async with asyncio.timeout(60):
            await asyncio.sleep(0)
            while loop._ready or any(map(waits_for_the_system, asyncio.all_tasks())):
                await asyncio.sleep(0 if loop._ready else 0.001)

    async def until(self, condition):
        async with asyncio.timeout(30):
            while not (value := condition()):
                await asyncio.sleep(0.005)
        return value

    @contextlib.contextmanager
    def full_disk(self):
        """Make SQLite refuse every write, with the class of error that a full disk gives."""
        self.store.database.all("PRAGMA query_only = ON")
        try:
            yield
        finally:
            self.store.database.all("PRAGMA query_only = OFF")

    def count(self, table):
        return self.store.database.one(f"SELECT count(*) FROM {table}")[0]
