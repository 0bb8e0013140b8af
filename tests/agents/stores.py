"""Writes conversations as each CLI stores them, cut down to the fields that an archive reads."""

import json
import os
import re
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

from golutra_py.agents.catalog import adapter_for

STAMP = {"timestamp": "2027-01-04T12:00:00.000Z"}


def jsonl(*records):
    return "".join(json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n" for record in records)


def chained(records, own="uuid", parent="parentUuid"):
    return [{own: f"r{at}", parent: f"r{at - 1}" if at else None, **STAMP} | one for at, one in enumerate(records)]


def claude(conversation_id, cwd, turns):
    records = []
    for request, reply in turns:
        records.append({"type": "user", "cwd": cwd, "message": {"content": request}})
        records.append({"type": "assistant", "message": {"content": [{"type": "text", "text": reply}]}})
    return f"projects/{re.sub('[^a-zA-Z0-9]', '-', cwd)}/{conversation_id}.jsonl", chained(records)


def qwen(conversation_id, cwd, turns):
    records = [
        {"type": role, "cwd": cwd, "message": {"parts": [{"text": text}]}}
        for turn in turns
        for role, text in zip(("user", "assistant"), turn, strict=True)
    ]
    return f"projects/{re.sub('[^a-zA-Z0-9]', '-', cwd)}/chats/{conversation_id}.jsonl", chained(records)


def codex(conversation_id, cwd, turns, **meta):
    instructions = {"text": "Be brief. " * 2000}
    meta = {"id": conversation_id, "cwd": cwd, "source": "cli", "base_instructions": instructions} | meta
    records = [{"type": "session_meta", "payload": meta}]
    for request, reply in turns:
        for kind, text in (("UserMessage", request), ("AgentMessage", reply)):
            item = {"type": kind, "id": text, "content": [{"text": text}]}
            records.append(
                {"type": "event_msg", "payload": {"type": "item_completed", "turn_id": request, "item": item}}
            )
    return f"sessions/2027/01/04/rollout-2027-01-04T12-00-00-{conversation_id}.jsonl", [STAMP | one for one in records]


def gemini(conversation_id, cwd, turns):
    records = [{"sessionId": conversation_id, "kind": "main"}]
    for request, reply in turns:
        records.append({"id": request, "type": "user", "content": [{"text": request}], **STAMP})
        records.append({"id": reply, "type": "gemini", "content": reply, **STAMP})
    return f"tmp/{Path(cwd).name}/chats/session-2027-01-04T12-00-{conversation_id[:8]}.jsonl", records


def copilot(conversation_id, cwd, turns):
    records = [{"type": "session.start", "data": {"context": {"cwd": cwd}}}]
    for request, reply in turns:
        records.append({"type": "user.message", "data": {"content": request}})
        records.append({"type": "assistant.message", "data": {"messageId": reply, "content": reply}})
    return f"session-state/{conversation_id}/events.jsonl", [STAMP | one for one in records]


def pi(conversation_id, cwd, turns):
    records = [
        {"type": "message", "message": {"role": role, "content": [{"type": "text", "text": text}]}}
        for turn in turns
        for role, text in zip(("user", "assistant"), turn, strict=True)
    ]
    header = {"type": "session", "id": conversation_id, "cwd": cwd}
    name = f"sessions/--{cwd[1:].replace('/', '-')}--/2027-01-04T12-00-00-000Z_{conversation_id}.jsonl"
    return name, [header, *chained(records, "id", "parentId")]


FORMS = {form.__name__: form for form in (claude, codex, gemini, qwen, copilot, pi)}


class Store:
    """A CLI's store, in the place that its home variable names. Each conversation is newer than the one before."""

    def __init__(self, cli, folder):
        self.cli, self.kind, self.cwd = cli, adapter_for(cli), str(folder.resolve() / "my-项目")
        self.env = {"HOME": str(folder / "nobody"), self.kind.home_variable: str(folder / "account")}
        self.paths, self.count = {}, 0

    @property
    def archive(self):
        return self.kind.archive(self.env, self.cwd)

    def titles(self, most=50):
        return [one.title for one in self.archive.recent(most)]

    def said(self, conversation_id):
        return [(turn.request, turn.reply.text) for turn in self.archive.read(conversation_id)]

    def new_id(self):
        self.count += 1
        return str(uuid.UUID(int=self.count << 96))

    def add(self, *turns, cwd=None, named=None, **more):
        conversation_id, cwd = named or self.new_id(), cwd or self.cwd
        name, records = FORMS[self.cli](conversation_id, cwd, turns, **more)
        path = self.paths[conversation_id] = self.kind.config_folder(self.env, cwd) / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(jsonl(*records), "utf-8")
        os.utime(path, (self.count, self.count))
        if self.cli == "gemini":
            (path.parents[1] / ".project_root").write_text(cwd, "utf-8")
        return conversation_id

    def append(self, conversation_id, text):
        with self.paths[conversation_id].open("a", encoding="utf-8") as file:
            file.write(text)

    def damage(self, conversation_id):
        self.append(conversation_id, '{"type":\x00\n{}\n')

    def inflate(self, conversation_id, size):
        os.truncate(self.paths[conversation_id], size)


class OpenCodeStore(Store):
    def __init__(self, folder):
        super().__init__("opencode", folder)
        self.file = folder / "account/opencode/opencode.db"
        self.file.parent.mkdir(parents=True)
        self.run(
            "PRAGMA journal_mode = WAL",
            "CREATE TABLE session (id PRIMARY KEY, directory, title, time_updated, parent_id, time_archived, revert)",
            "CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data)",
            "CREATE TABLE part (id PRIMARY KEY, message_id, session_id, data)",
            "CREATE INDEX by_session ON message (session_id, time_created, id)",
            "CREATE INDEX by_message ON part (message_id, id)",
        )

    def run(self, *statements):
        with closing(sqlite3.connect(self.file)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            for statement in statements:
                database.execute(*([statement] if isinstance(statement, str) else statement))

    def add(self, *turns, cwd=None):
        session = self.new_id()
        row = (session, cwd or self.cwd, "New session - 2027", self.count)
        rows = [("INSERT INTO session VALUES (?, ?, ?, ?, NULL, NULL, NULL)", row)]
        for at, text in enumerate(text for turn in turns for text in turn):
            key, info = f"{session}:{at}", {"role": "assistant" if at % 2 else "user", "time": {"created": at}}
            part = {"type": "text", "text": text}
            rows.append(("INSERT INTO message VALUES (?, ?, ?, ?)", (key, session, at, json.dumps(info))))
            rows.append(("INSERT INTO part VALUES (?, ?, ?, ?)", (key, key, session, json.dumps(part))))
        self.run(*rows)
        return session

    def damage(self, conversation_id):
        self.run(("UPDATE part SET data = '{' WHERE id = ?", [f"{conversation_id}:1"]))

    def inflate(self, conversation_id, size):
        self.run(("UPDATE part SET data = zeroblob(?) WHERE id = ?", [size, f"{conversation_id}:1"]))


def store_of(cli, folder):
    return OpenCodeStore(folder) if cli == "opencode" else Store(cli, folder)
