"""Turns one step of a script into the answer of each model API. model_server.py describes the steps."""

import itertools
import json
import time
import uuid
from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]
Event = tuple[str | None, Json | str]
ToolCall = tuple[str, Json]


def pieces(step: Json, key: str = "text") -> Iterator[str]:
    """Yield the step's text or thinking in chunks, at its pace."""
    text, size = step.get(key, ""), step.get("chunk", 48)
    for start in range(0, len(text), size):
        time.sleep(step.get("delay", 0.005))
        yield text[start : start + size]


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def anthropic(step: Json, tools: list[ToolCall], model: str) -> Iterator[Event]:
    """Stream the step in the format of Anthropic Messages."""

    def event(kind: str, **rest: Any) -> Event:
        return kind, {"type": kind, **rest}

    def block(start: Json, deltas: Iterable[Json]) -> Iterator[Event]:
        index = next(indexes)
        yield event("content_block_start", index=index, content_block=start)
        for delta in deltas:
            yield event("content_block_delta", index=index, delta=delta)
        if not (step.get("cut") and start["type"] == "text"):
            yield event("content_block_stop", index=index)

    indexes, usage = itertools.count(), {"input_tokens": step.get("tokens", 10), "output_tokens": 10}
    yield event(
        "message_start",
        message={
            "id": new_id("msg"),
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [],
            "stop_reason": None,
            "usage": usage,
        },
    )
    if step.get("thinking"):
        thoughts = ({"type": "thinking_delta", "thinking": piece} for piece in pieces(step, "thinking"))
        yield from block(
            {"type": "thinking", "thinking": "", "signature": ""},
            itertools.chain(thoughts, [{"type": "signature_delta", "signature": new_id("sig")}]),
        )
    if step.get("text"):
        yield from block(
            {"type": "text", "text": ""}, ({"type": "text_delta", "text": piece} for piece in pieces(step))
        )
    if step.get("cut"):
        return
    for name, args in tools:
        yield from block(
            {"type": "tool_use", "id": new_id("toolu"), "name": name, "input": {}},
            [{"type": "input_json_delta", "partial_json": json.dumps(args)}],
        )
    yield event("message_delta", delta={"stop_reason": "tool_use" if tools else "end_turn"}, usage=usage)
    yield event("message_stop")


def responses(step: Json, tools: list[ToolCall], model: str) -> Iterator[Event]:
    """Stream the step in the format of OpenAI Responses."""

    def event(kind: str, **rest: Any) -> Event:
        return f"response.{kind}", {"type": f"response.{kind}", **rest}

    response: Json = {"id": new_id("resp"), "model": model}
    yield event("created", response=response)
    if step.get("thinking"):
        item = {"type": "reasoning", "id": new_id("rs"), "summary": []}
        yield event("output_item.added", output_index=0, item=item)
        for piece in pieces(step, "thinking"):
            yield event(
                "reasoning_summary_text.delta", output_index=0, summary_index=0, item_id=item["id"], delta=piece
            )
        yield event(
            "output_item.done",
            output_index=0,
            item=item | {"summary": [{"type": "summary_text", "text": step["thinking"]}]},
        )
    first = 1 if step.get("thinking") else 0
    if step.get("text"):
        item = {"type": "message", "role": "assistant", "id": new_id("msg"), "content": []}
        yield event("output_item.added", output_index=first, item=item)
        for piece in pieces(step):
            yield event("output_text.delta", output_index=first, content_index=0, item_id=item["id"], delta=piece)
        if not step.get("cut"):
            yield event(
                "output_item.done",
                output_index=first,
                item=item | {"content": [{"type": "output_text", "text": step["text"]}]},
            )
    if step.get("cut"):
        return
    for index, (path, args) in enumerate(tools, first + 1):
        namespace, _, name = path.rpartition("/")
        item = {"id": new_id("fc"), "call_id": new_id("call"), "name": name}
        if isinstance(args, str):
            item |= {"type": "custom_tool_call", "input": args}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(args)}
        yield event("output_item.done", output_index=index, item=item | ({"namespace": namespace} if namespace else {}))
    tokens = step.get("tokens", 10)
    usage = {"input_tokens": tokens, "output_tokens": 10, "total_tokens": tokens + 10}
    yield event("completed", response=response | {"usage": usage})


def chat(step: Json, tools: list[ToolCall], model: str) -> Iterator[Event]:
    """Stream the step in the format of OpenAI Chat Completions."""
    head = {"id": new_id("chatcmpl"), "object": "chat.completion.chunk", "created": int(time.time()), "model": model}

    def event(delta: Json, finish: str | None = None, **rest: Any) -> Event:
        return None, head | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish}], **rest}

    yield event({"role": "assistant", "content": ""})
    for piece in pieces(step, "thinking"):
        yield event({"reasoning_content": piece})
    for piece in pieces(step):
        yield event({"content": piece})
    if step.get("cut"):
        return
    for index, (name, args) in enumerate(tools):
        function = {"name": name, "arguments": json.dumps(args)}
        yield event({"tool_calls": [{"index": index, "id": new_id("call"), "type": "function", "function": function}]})
    tokens = step.get("tokens", 10)
    yield event(
        {},
        "tool_calls" if tools else "stop",
        usage={"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10},
    )
    yield None, "[DONE]"


def gemini_body(parts: list[Json], tokens: int = 10, **rest: Any) -> Json:
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 10, "totalTokenCount": tokens + 10}
    return {"candidates": [{"content": {"role": "model", "parts": parts}, "index": 0, **rest}], "usageMetadata": usage}


def gemini(step: Json, tools: list[ToolCall], model: str) -> Iterator[Event]:
    """Stream the step in the format of Gemini."""
    if step.get("thinking"):
        yield None, gemini_body([{"text": step["thinking"], "thought": True}])
    for piece in pieces(step):
        yield None, gemini_body([{"text": piece}])
    if not step.get("cut"):
        last = [{"functionCall": {"name": name, "args": args}} for name, args in tools] or [{"text": ""}]
        yield None, gemini_body(last, step.get("tokens", 10), finishReason="STOP")


STREAMS = {"/messages": anthropic, "/responses": responses, "/chat/completions": chat, ":streamGenerateContent": gemini}


def side_answer(text: str) -> Json:
    """Return one body that every API takes as the answer to an unstreamed request (a title, a token count)."""
    return gemini_body([{"text": text}], finishReason="STOP") | {
        "id": "side",
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "input_tokens": 10,
        "totalTokens": 10,
        "usage": {"input_tokens": 10, "output_tokens": 1},
        "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
    }
