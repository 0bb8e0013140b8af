// Pi asks for nothing by itself. This asks before every call that is not known to be harmless.
import fs from "node:fs";
import path from "node:path";

// The calls that a codemode script makes are each asked about.
const READING_TOOLS = ["read", "grep", "find", "ls", "tool_search", "codemode"];
const EDITING_TOOLS = ["edit", "write"];
// One program that only prints, with words that the shell passes on as they are.
const PRINTING_COMMAND = /^(?:echo|pwd|ls|cat|head|tail|wc)(?: +(?:[\w./:=,+-]+|'[^'\n]*'))* *$/;
// Git and Pi run what these hold.
const GUARDED_FOLDERS = [".git", ".pi"];

export function askBeforeActing(pi, preapprovedPrefixes, report) {
  const allowedTools = new Set(READING_TOOLS);
  let lastQuestion = Promise.resolve();
  // Pi refuses a flag that nobody has registered, so it cannot start without this check.
  pi.registerFlag("golutra-approval", { type: "string", description: "When to ask: ask, edits or never" });

  function isAllowed({ toolName, input }, folder) {
    const mode = pi.getFlag("golutra-approval");
    if (mode === "never" || allowedTools.has(toolName)) return true;
    if (toolName === "bash") return PRINTING_COMMAND.test(input.command);
    if (EDITING_TOOLS.includes(toolName)) return mode === "edits" && isProjectFile(input.path, folder);
    return preapprovedPrefixes.some((prefix) => toolName.startsWith(prefix));
  }

  async function ask({ toolCallId, toolName, input }, ctx) {
    const always = `Yes, and allow all of ${toolName} from now on`;
    const shown = toolName === "bash" ? input.command : (input.path ?? JSON.stringify(input));
    report("asking", { id: toolCallId, tool: toolName, input });
    const title = `Allow ${toolName}?\n\n${visible(String(shown))}`;
    const choice = await ctx.ui.select(title, ["Yes", always, "No"], { blockedKind: "permission", signal: ctx.signal });
    const allowed = choice === "Yes" || choice === always;
    report("answered", { refused: !allowed && !ctx.signal?.aborted });
    if (choice === always) allowedTools.add(toolName);
    if (allowed) return undefined;
    ctx.abort();
    return { block: true, reason: "The user did not allow this." };
  }

  pi.on("tool_call", (event, ctx) => {
    if (isAllowed(event, ctx.cwd)) return undefined;
    // A script can make calls side by side, and Pi shows one dialog at a time.
    const answer = lastQuestion.then(() => ask(event, ctx));
    lastQuestion = answer.catch(() => {});
    return answer;
  });
}

function isProjectFile(file, folder) {
  if (/^(?:[@~]|file:)|[^\S ]/.test(file)) return false; // Pi would read another path out of these
  const inside = path.relative(fs.realpathSync(folder), withLinksResolved(path.resolve(folder, file)));
  const parts = inside.toLowerCase().split(path.sep);
  return !path.isAbsolute(inside) && parts[0] !== ".." && !parts.some((part) => GUARDED_FOLDERS.includes(part));
}

// Throws at a link that leads nowhere, which makes Pi block the call.
function withLinksResolved(file) {
  if (fs.lstatSync(file, { throwIfNoEntry: false })) return fs.realpathSync(file);
  return path.join(withLinksResolved(path.dirname(file)), path.basename(file));
}

// Control characters in a request could draw over it.
function visible(text) {
  return text.replace(/[^\P{Cc}\n]/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`);
}
