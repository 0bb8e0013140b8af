"""Sends messages to real CLIs and shells while engine, CLIs and window are killed, resized and taken over.

The model also makes the CLIs compact, retry after a limit or a cut stream, work in the background and hand work on.
The seed fixes what is sent and which faults strike after which message; when exactly they land is up to the machine.
"""

import argparse
import asyncio
import contextlib
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter

import psutil

from golutra_py.client.connection import Client
from golutra_py.client.messages import all_messages, send_once
from golutra_py.protocol import frames, requests
from golutra_py.protocol.errors import RefusedError
from golutra_py.protocol.phrases import Phrase
from tests.reliability.behaviours import BACKGROUND, CHANCES, PLAIN, scripts_for
from tests.rig.display import start_display
from tests.rig.world import World, is_alive

TEAM = ("claude", "codex", "shell", "qwen", "gemini", "shell", "opencode", "copilot", "pi", "claude", "shell", "codex")
# Chances after each message. The engine is spared in the last third, where its memory is measured.
FAULTS = {"kill_engine": 0.015, "kill_cli": 0.02, "kill_window": 0.01, "resize": 0.05, "take_over": 0.03}
IN_FLIGHT = 15
PATIENCE_S = 180
DRAFT = b"~"
GIVEN = re.compile(r"(?m)^.* give .\[[^]]*\]: (w\d+z)")


class Soak:
    def __init__(self, world, client, seed, with_window):
        self.world, self.client, self.random, self.with_window = world, client, random.Random(seed), with_window
        self.fate = random.Random(seed)  # apart, since what else is drawn depends on the machine's timing
        self.sent = {}  # message id: (member, the word that only this message holds)
        self.open = set()
        self.behaviours = {}  # by word
        self.faults = Counter()
        self.given = {}  # by its line in the engine's log: the word of each message that the engine gave to a CLI
        self.processes = set()
        self.window = None

    async def call(self, request):
        for _ in range(5):
            with contextlib.suppress(RefusedError):
                return await self.client.call(request)
            await asyncio.sleep(0.2)
        return await self.client.call(request)

    async def team(self):
        return await self.call(requests.OpenWorkspace(path=str(self.world.project)))

    async def script(self, word, member, answer, varied):
        """Choose what the model does with that message. The last agent takes the hand-offs, and only answers."""
        members = (await self.team()).members
        helper = [one for one in members if one.cli != "shell"][-1]
        (behaviour,) = self.random.choices(list(CHANCES), list(CHANCES.values()))
        # A report that falls into another turn is answered there, which the audit could not tell from a misplaced one.
        is_idle = next(one for one in members if one.id == member.id).status == "online"
        # A CLI cannot make a conversation shorter that has only just begun, or has just been compacted.
        earlier = [self.behaviours.get(sent) for one, sent in self.sent.values() if one.id == member.id][-8:]
        if behaviour == "compaction" and (len(earlier) < 8 or behaviour in earlier):
            behaviour = PLAIN
        if not varied or member.id == helper.id or (behaviour == BACKGROUND and not is_idle):
            behaviour = PLAIN
        scripts = scripts_for(behaviour, member.cli, word, answer, helper.name)
        self.behaviours[word] = behaviour if scripts else PLAIN
        self.world.model.scripts.update(scripts or {word: [answer]})

    def awaits_a_report(self, member):
        return any(
            self.sent[key][0].id == member.id and self.behaviours.get(self.sent[key][1]) == BACKGROUND
            for key in self.open
        )

    async def send(self, number, member, conversation, *, varied=False):
        word = f"w{number:05}z"
        if member.cli == "shell":
            text = f"echo {word} >> typed; echo answer-{word}"
        else:
            filler = "Some words of a reply.\n\n" * self.random.randrange(8)
            await self.script(
                word, member, {"wait": self.random.random() / 2, "text": f"{filler}answer-{word}"}, varied
            )
            text = word + "\nsecond line 你好" * self.random.randrange(2)
        request = requests.SendMessage(conversation_id=conversation.id, text=text, env=self.world.env)
        message = await send_once(self.client, request)
        self.sent[message.id] = (member, word)
        self.open.add(message.id)

    async def drain(self, down_to):
        """False if nothing moves any more."""
        moved_at = time.monotonic()
        while len(self.open) > down_to:
            for message_id in list(self.open):
                if (await self.call(requests.GetThread(message_id=message_id)))[0].deliveries[0].state.settled:
                    self.open.remove(message_id)
                    moved_at = time.monotonic()
            for member in (await self.team()).members:
                if member.detail == Phrase.DRAFT.code() and self.person_would_clear(member):
                    await self.call(requests.PressKeys(member_id=member.id, keys=["BSpace"]))
                # Qwen Code never gets past the lock that it leaves when it is killed as it starts.
                if member.question and "Initializing..." in member.question.text:
                    self.faults["restart_of_a_hung_start"] += 1
                    await self.call(requests.ControlMember(member_id=member.id, action="restart"))
            if time.monotonic() - moved_at > PATIENCE_S:
                return False
            await asyncio.sleep(0.25)
        return True

    def person_would_clear(self, member):
        """Their own draft, or a message whose Enter was swallowed as they typed, which is shown as uncertain."""
        states = [delivery.state for message in self.world.history(member.name) for delivery in message.deliveries]
        ended = [state for state in states if state.settled]
        return DRAFT.decode() in self.world.screen(member.name) or ended[-1:] == ["uncertain"]

    def engine(self):
        engine = self.world.engine_process()
        self.processes.update([engine, *engine.children(recursive=True)])
        return engine

    async def kill_engine(self, member):
        self.engine()
        self.world.kill_engine()
        await self.team()

    async def kill_cli(self, member):
        if children := self.engine().children():
            with contextlib.suppress(psutil.NoSuchProcess):
                random.Random(member.id).choice(children).kill()

    async def kill_window(self, member):
        if self.with_window:
            self.close_window()
            env = self.world.env | {"DISPLAY": start_display(), "QT_QPA_PLATFORM": "xcb"}
            self.window = subprocess.Popen(
                [*self.world.command, self.world.project], env=env, stderr=subprocess.DEVNULL
            )

    def close_window(self):
        if self.window:
            self.window.kill()
            self.window.wait()

    async def resize(self, member):
        await self.in_terminal(
            member, frames.Resize(rows=self.random.randint(20, 50), columns=self.random.randint(70, 160))
        )

    async def take_over(self, member):
        await self.in_terminal(member, frames.Input(data=DRAFT), frames.Input(data=b"\x7f"))

    async def in_terminal(self, member, *actions):
        with contextlib.suppress(RefusedError):
            async with self.client.socket(f"/v1/terminals/{member.terminal}") as socket:
                for action in (frames.Show(shown=True), *actions):
                    await socket.send(action.model_dump_json())
                    await asyncio.sleep(0.2)

    async def run(self, count, chances):
        team = await self.team()
        await self.kill_window(None)
        memory = []
        for number in range(count):
            member = self.random.choice([one for one in team.members if not self.awaits_a_report(one)])
            await self.send(number, member, team.conversation_named(member.name), varied=True)
            spared = number >= count * 2 // 3 or not chances["kill_engine"]
            for fault, chance in chances.items():
                if self.fate.random() < chance and not (spared and fault == "kill_engine"):
                    self.faults[fault] += 1
                    await getattr(self, fault)(self.random.choice(team.members))
            if number % 20 == 0:
                self.read_log()
            if not await self.drain(IN_FLIGHT):
                break
            if spared:
                memory.append(self.engine().memory_info().rss / 2**20)
        await self.drain(0)
        return await self.audit(count), memory

    def read_log(self):
        """Note what the engine has typed. This is done often, since old logs are deleted."""
        for log in (self.world.data / "logs").glob("engine.log*"):
            with contextlib.suppress(FileNotFoundError):
                self.given |= {found[0]: found[1] for found in GIVEN.finditer(log.read_text())}

    def times_typed(self):
        self.read_log()
        typed = self.world.project / "typed"
        return Counter([*(typed.read_text().split() if typed.exists() else []), *self.given.values()])

    def times_in_one_request(self, word):
        """Return how often the model was given that message in one conversation. A second Enter would show here."""
        prompts = ([text for role, text in call.history if role == "user"] for call in self.calls_for(word))
        return max((sum(text.count(f"]: {word}") for text in texts) for texts in prompts), default=0)

    def calls_for(self, word):
        return [call for call in self.world.model.calls if call.key == word]

    def show_requests(self, what, word):
        receivers = [member.name for member, sent in self.sent.values() if sent == word]
        print(what, word, self.behaviours.get(word), *receivers)
        print(*(f"    {line}\n" for line, given in self.given.items() if given == word), end="")
        for call in self.calls_for(word):
            print("   ", f"{call.started:.1f}", [(role, text[-150:]) for role, text in call.history[-5:]], flush=True)

    async def audit(self, count):
        team = await self.team()
        messages = {one.id: one for chat in team.conversations async for one in all_messages(self.client, chat.id)}
        states = {key: messages[key].deliveries[0].state for key in self.sent if key in messages}
        typed, replies = self.times_typed(), [one for one in messages.values() if one.author_kind == "member"]
        untraced = [word for word in self.behaviours if self.calls_for(word) and not typed[word]]
        answered = {
            reply.reply_to for reply in replies if f"answer-{self.sent.get(reply.reply_to, ' ?')[1]}" in reply.text
        }
        wrong = [
            reply
            for reply in replies
            if "answer-w" in reply.text.rstrip("0123456789") and reply.reply_to not in answered
        ]
        lost = [key for key in self.sent if key not in states or (states[key] == "answered" and key not in answered)]
        handed = Counter(reply.text.split()[-1] for reply in replies if reply.deliveries and "@" in reply.text)
        notices = Counter(one.notice.name for one in messages.values() if one.author_kind == "system")
        strangers = [one for one in messages.values() if one.author_kind == "user" and one.id not in self.sent]

        for number, member in enumerate(team.members):
            await self.send(count + number, member, team.conversation_named(member.name))
        last = list(self.sent)[-len(team.members) :]
        await self.drain(0)
        stuck = [
            key
            for key in last
            if (await self.call(requests.GetThread(message_id=key)))[0].deliveries[0].state != "answered"
        ]
        if stuck or lost or wrong or strangers:
            print(
                *(messages.get(key) for key in lost), *wrong, *strangers, self.world.report() if stuck else "", sep="\n"
            )
        doubles = {
            "typed twice": [word for word, times in typed.items() if times > 1],
            "twice in one request": [word for word in self.behaviours if self.times_in_one_request(word) > 1],
            "asked for again by its CLI": [
                word for word, behaviour in self.behaviours.items() if behaviour == PLAIN and self.calls_for(word)[1:]
            ],
        }
        for what, words in doubles.items():
            for word in words:
                self.show_requests(what, word)
        self.close_window()
        self.engine()
        self.world.run("stop")
        return {
            "messages": len(states),
            "states": dict(Counter(map(str, states.values()))),
            "faults": dict(self.faults),
            "behaviours": dict(Counter(self.behaviours.values())),
            "notices": dict(notices),
            "repeats of the CLIs' own": {what: len(doubles[what]) for what in list(doubles)[1:]},
            "defects": {
                "lost": len(lost),
                "typed twice": len(doubles["typed twice"]),
                "at the model but never typed": len(untraced),
                "hand-offs repeated": sum(times > 1 for times in handed.values()),
                "replies under the wrong message": len(wrong),
                "words of a CLI's shown as the user's": len(strangers),
                "stuck members": len(stuck),
                "leftover processes": sum(map(is_alive, self.processes)),
            },
        }


async def soak(world, *, count, team, seed, chances=FAULTS, with_window=True):
    """The caller's environment must be the world's, as an engine is started from it."""
    for number, cli in enumerate(team):
        world.add(f"{cli}{number}", cli, approval="default" if cli == "shell" else "never")
    async with Client() as client:
        client.folder = str(world.project)  # as a command does, or a new engine would lack the PATH to the CLIs
        run = Soak(world, client, seed, with_window)
        try:
            return await run.run(count, chances)
        finally:
            run.close_window()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--team", nargs="+", default=TEAM, metavar="CLI")
    parser.add_argument("--one-engine", action="store_true", help="Never kill it, and measure its memory throughout.")
    parser.add_argument("--keep", help="A new folder in which to leave the logs and the database.")
    options = parser.parse_args()
    chances = FAULTS | {"kill_engine": 0} if options.one_engine else FAULTS
    began = time.monotonic()
    with tempfile.TemporaryDirectory() as folder, World(options.keep or folder) as world:
        os.environ.clear()
        os.environ.update(world.env)
        result, memory = asyncio.run(
            soak(world, count=options.messages, team=options.team, seed=options.seed, chances=chances)
        )
        if any(result["defects"].values()) and not options.keep:
            print("The logs are in", shutil.copytree(world.data / "logs", tempfile.mkdtemp(), dirs_exist_ok=True))
    for name, value in result.items():
        print(f"{name}: {value}")
    samples = [f"{memory[at * (len(memory) - 1) // 10]:.1f}" for at in range(11) if memory]
    print(f"engine MB over the last {len(memory)} messages:", *samples)
    print(f"took {time.monotonic() - began:.0f} s")
    sys.exit(any(result["defects"].values()))
