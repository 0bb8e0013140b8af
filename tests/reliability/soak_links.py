"""Sends messages to a team on another machine through a real sshd, and cuts the link around each one.

Real CLIs answer and hand work on, and a shell notes what it is given. The audit reads the far side directly.
"""

import argparse
import asyncio
import contextlib
import os
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from golutra_py.client.connection import Client
from golutra_py.client.messages import all_messages, send_once, wait_until_settled
from golutra_py.protocol import requests
from golutra_py.protocol.errors import ConnectionLostError, UnreachableError
from golutra_py.protocol.events import MessageChanged
from tests.rig.sshd import Sshd
from tests.rig.world import World

TEAM = {"ada": "claude", "bob": "codex", "sh": "shell"}
FAULTS = ("request_lost", "answer_lost", "any_moment", "outage", "while_reconnecting")
PATIENCE_S = 90


async def until(condition):
    """Return whether the condition came true in time."""
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            return False
        await asyncio.sleep(0.01)
    return True


class Listener:
    """Keeps a copy of every message as any client does: it subscribes, reads the state, and applies events."""

    def __init__(self, client, chat_ids):
        self.client, self.chat_ids = client, chat_ids
        self.messages = {}
        self.events = 0
        self.subscriptions = 0

    async def run(self):
        while True:
            with contextlib.suppress(ConnectionLostError, UnreachableError):
                async with self.client.events() as events:
                    for chat_id in self.chat_ids:
                        self.messages |= {one.id: one async for one in all_messages(self.client, chat_id)}
                    self.subscriptions += 1
                    async for event in events:
                        self.events += 1
                        if isinstance(event, MessageChanged):
                            self.messages[event.message.id] = event.message
            await asyncio.sleep(0.05)


class LinkSoak:
    def __init__(self, far, client, seed):
        self.far, self.world, self.link, self.client = far, far.world, far.link, client
        self.random = random.Random(seed)
        self.chats = {name: self.world.conversation(name).id for name in TEAM}
        self.listener = Listener(client, self.chats.values())
        self.faults = Counter()
        self.cuts = 0
        self.words = {}  # the word that only one message holds, by the id that the client was told
        self.handed = []  # the words that ada hands to bob

    def request(self, word):
        name = self.random.choice(["ada", "bob", "sh", "sh"])
        text, answer = word, f"answer-{word}"
        if name == "sh":
            text = f"echo {word} >>typed; echo {answer}"
        elif name == "ada":
            self.handed.append(handed := f"h{word[1:]}")
            self.world.model.scripts[handed] = [{"text": "Done."}]
            answer += f"\n\n@bob {handed}"
        self.world.model.scripts[word] = [{"text": answer, "chunk": 4, "delay": 0.05}]
        return requests.SendMessage(conversation_id=self.chats[name], text=text)

    def cut(self):
        self.cuts += 1
        self.link.cut()

    async def send_through(self, fault, request):
        """Send the request while the fault strikes, and return the message that the client is told of."""
        if fault == "request_lost":
            self.link.stall()
        elif fault == "answer_lost":
            self.link.hold_answers()
        sending = asyncio.create_task(send_once(self.client, request))
        if fault == "answer_lost":
            latest = requests.ListMessages(conversation_id=request.conversation_id, limit=20)
            await until(lambda: any(one.text == request.text for one in self.world.call(latest)))
        else:
            await asyncio.sleep(self.random.random() * 0.03)
        connections = self.link.connections
        self.cut()
        if fault == "outage":
            self.link.down()
            await asyncio.sleep(self.random.random() / 2)
        self.link.restore()
        if fault == "while_reconnecting":
            await until(lambda: self.link.connections > connections)
            await asyncio.sleep(self.random.random() / 2)
            self.cut()
        return await sending

    async def run(self, cuts):
        engine = self.world.engine_process()
        listening, waiting = asyncio.create_task(self.listener.run()), []
        try:
            await until(lambda: self.listener.subscriptions)
            while self.cuts < cuts:
                word, fault = f"w{len(self.words):05}z", FAULTS[len(self.words) % len(FAULTS)]
                self.faults[fault] += 1
                subscriptions = self.listener.subscriptions
                message = await self.send_through(fault, self.request(word))
                self.words[message.id] = word
                waiting.append(asyncio.create_task(wait_until_settled(self.client, message.id)))
                await until(lambda before=subscriptions: self.listener.subscriptions > before)
            await until(lambda: all(task.done() for task in waiting))
            await until(lambda: all(one.state.settled for message in self.stored() for one in message.deliveries))
            await until(lambda: not any(message.changes_pending for message in self.stored()))
            await until(lambda: not self.unseen())
            defects = self.audit()
            defects["waits that did not end well"] = sum(not task.done() or bool(task.exception()) for task in waiting)
            defects["new engines"] = int(self.world.engine_process() != engine)
            return defects
        finally:
            for task in (listening, *waiting):
                task.cancel()
            await asyncio.gather(listening, *waiting, return_exceptions=True)

    def stored(self):
        return [message for name in TEAM for message in self.world.history(name)]

    def unseen(self):
        return [message for message in self.stored() if self.listener.messages.get(message.id) != message]

    def audit(self):
        stored = self.stored()
        asked = {one.id: one.text for one in stored if one.author_kind == "user"}
        replies = Counter(
            one.reply_to for one in stored if f"answer-{self.words.get(one.reply_to, 'of nothing')}" in one.text
        )
        typed = Counter((self.world.project / "typed").read_text().split())
        typed.update(call.key for call in self.world.model.calls)
        return {
            "lost": sum(word not in asked.get(key, "") or not typed[word] for key, word in self.words.items()),
            "stored twice": len(asked.keys() - self.words.keys()),
            "typed twice": sum(typed[word] > 1 for word in self.words.values()),
            "without exactly one reply": sum(replies[key] != 1 for key in self.words),
            "hand-offs lost": sum(typed[word] == 0 for word in self.handed),
            "hand-offs repeated": sum(typed[word] > 1 for word in self.handed),
            "messages that the client missed or saw stale": len(self.unseen()),
        }


def left_by_connections(far):
    """Return what still runs there for connections: sshd's own processes, and our relays."""
    relays = [
        process
        for process in psutil.process_iter(["cmdline", "environ"])
        if "far-end" in (process.info["cmdline"] or ())
        and (process.info["environ"] or {}).get("HOME") == str(far.world.home)
    ]
    return [*far.sessions(), *relays]


async def soak(far, *, cuts, seed):
    """The caller's environment must be that of a user who knows the host."""
    for name, cli in TEAM.items():
        far.world.add(name, cli, approval="default" if cli == "shell" else "never")
    far.link.delay = 0.005
    async with Client(far.host) as client:
        run = LinkSoak(far, client, seed)
        defects = await run.run(cuts)
    await until(lambda: not left_by_connections(far))
    return {
        "cut links": run.cuts,
        "faults": dict(run.faults),
        "messages": len(run.words),
        "hand-offs": len(run.handed),
        "events": run.listener.events,
        "defects": defects | {"leftover processes": len(left_by_connections(far))},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuts", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    began = time.monotonic()
    with (
        tempfile.TemporaryDirectory() as folder,
        Sshd(Path(folder, "far"), agents=True) as far,
        World(Path(folder, "near"), agents=False) as near,
    ):
        os.environ.clear()
        os.environ.update(far.introduce(near).env)
        result = asyncio.run(soak(far, cuts=options.cuts, seed=options.seed))
    for name, value in result.items():
        print(f"{name}: {value}")
    print(f"took {time.monotonic() - began:.0f} s")
    sys.exit(any(result["defects"].values()))
