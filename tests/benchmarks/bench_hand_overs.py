"""From a resend, a change of CLI or a fork to the prompt, and the digest, with 20 messages and with 100,000.

The project has 5,000 files. The engine is in this process and its agent starts at once, so only the engine's own work
is timed. The peers are a plain message, and for a fork `git worktree add`.
"""

import asyncio
import os
import statistics
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from golutra_py.protocol import attention, hand_overs
from tests.benchmarks.bench_changes import name_of
from tests.benchmarks.filling import FILL
from tests.changes.desk import Desk
from tests.hand_overs.moves import change
from tests.rig.office import Office

FILES, ROUNDS = 5000, 5


async def measure(office, count):
    desk, times = Desk(office), defaultdict(list)
    desk.commit({name_of(number): f"value = {number}\n" * 50 for number in range(FILES)})
    await desk.add("ada")
    ada, where = office.runner("ada"), {"chat": office.conversation("ada").id, "member": office.member("ada").id}
    office.store.database._connection.executescript(FILL.format(count=count, **where))

    async def timed(name, action, runner=lambda: ada):
        began, known = time.perf_counter(), len(ada.prompts)
        result = await action()
        await office.until(lambda: runner() is None or len(runner().prompts) > (known if runner() is ada else 0))
        times[name].append(time.perf_counter() - began)
        return result

    async def on_another_cli(cli):
        await change(office, cli=cli)
        await office.send("ada", "Go on.")

    async def fork(reply, name):
        await office.call(hand_overs.Fork(message_id=reply.id, name=name))
        await office.send(name, "Go on.")

    for number in range(ROUNDS):
        message = await timed("a plain message", lambda: office.send("ada", "Edit."))
        desk.write({name_of(one): f"edit {number}\n" for one in range(20)})
        await desk.end()
        request = hand_overs.Resend(message_id=message.id, text="Otherwise.")
        await timed("a resend that undoes 20 files", lambda request=request: office.call(request))
        await desk.end()
        await timed("another CLI", lambda number=number: on_another_cli(("codex", "claude")[number % 2]))
        reply, name = await desk.end(), f"fork{number}"
        await timed("a fork", lambda reply=reply, name=name: fork(reply, name), lambda name=name: office.runner(name))
        adding = ("worktree", "add", "-q", office.project.with_name(name))
        await timed("git worktree add", lambda adding=adding: asyncio.to_thread(desk.git, *adding), lambda: None)
        await office.rest()
        await timed("the digest", lambda: office.call(attention.GetDigest(seconds=1e10)), lambda: None)
    print(f"{count:,} messages:", *(f"{name} {statistics.median(each) * 1000:.0f} ms;" for name, each in times.items()))


async def main():
    for count in (20, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["GOLUTRA_HOME"] = str(Path(folder, "data"))
            async with Office(Path(folder, "project")) as office:
                await measure(office, count)


if __name__ == "__main__":
    asyncio.run(main())
