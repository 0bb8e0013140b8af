// Reports what happens in the conversation. golutra_py/agents/adapters/pi/events.py reads it.
import { randomUUID } from "node:crypto";

const OUTPUT_CHARS = 100_000;

export function reportEvents(pi, isOurs, report) {
  const writtenByExtensions = new Set();
  let typedCommand; // Pi replaces it with the template or skill that it names
  let messageId;

  function reportModel(_event, ctx) {
    const usable = ctx.modelRegistry.getAvailable().length > 0;
    const used = ctx.getContextUsage()?.tokens;
    report("model", { usable, model: ctx.model?.id, size: ctx.model?.contextWindow, used });
  }

  pi.on("session_start", (event, ctx) => {
    reportModel(event, ctx);
    report("commands", { commands: pi.getCommands().map(({ name, description }) => ({ name, description })) });
  });
  pi.on("model_select", reportModel);
  pi.on("turn_end", reportModel);

  pi.on("input", ({ text, source }) => {
    if (source === "extension" && !isOurs(text)) writtenByExtensions.add(text);
    typedCommand = source === "interactive" && text.startsWith("/") ? text : undefined;
  });
  pi.on("message_start", ({ message }) => {
    if (message.role === "assistant") report("replying", { id: (messageId = randomUUID()) });
    if (message.role !== "user" || writtenByExtensions.delete(textOf(message))) return;
    report("prompt", { text: typedCommand ?? textOf(message) });
    typedCommand = undefined;
  });
  pi.on("message_update", ({ assistantMessageEvent: { type, delta } }) => {
    if (type === "text_delta") report("words", { id: messageId, text: delta });
  });
  pi.on("message_end", ({ message }) => {
    if (message.role !== "assistant") return;
    const { model, usage, stopReason, errorMessage } = message;
    report("replied", { id: messageId, text: textOf(message), model, usage, stopReason, errorMessage });
  });

  pi.on("tool_execution_start", ({ toolCallId, toolName, args }) => {
    report("call", { id: toolCallId, tool: toolName, input: args });
  });
  pi.on("tool_execution_end", ({ toolCallId, result, isError }) => {
    const output = textOf(result).slice(-OUTPUT_CHARS);
    report("result", { id: toolCallId, failed: isError, output, patch: result.details?.patch });
  });

  pi.on("agent_settled", ({ aborted }) => report("settled", { aborted }));
  pi.on("session_compact", ({ compactionEntry: { usage } }, ctx) => {
    report("compacted", { id: randomUUID(), model: ctx.model?.id, usage });
  });
  pi.on("session_tree", () => report("rewound"));
}

function textOf({ content }) {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");
}
