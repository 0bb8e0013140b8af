// Joins one launch of Pi to golutra-py, whose adapter (golutra_py/agents/adapters/pi) writes the set-up file.
import fs from "node:fs";
import path from "node:path";
import { askBeforeActing } from "./approvals.js";
import { takeOrders } from "./orders.js";
import { reportEvents } from "./reports.js";

export default function (pi) {
  const setUp = JSON.parse(fs.readFileSync(process.env.GOLUTRA_PI_SET_UP, "utf8"));
  const eventsPath = path.join(setUp.folder, "events.jsonl");
  let events;
  const report = (type, fields) => {
    if (events === undefined) return;
    fs.writeSync(events, `${JSON.stringify({ type, timestamp: new Date().toISOString(), ...fields })}\n`);
  };

  if (setUp.provider) pi.registerProvider(setUp.provider.name, setUp.provider);
  for (const [name, server] of Object.entries(setUp.servers)) pi.registerMcpServer(name, server);

  // Not --append-system-prompt, which would take the place of the user's APPEND_SYSTEM.md.
  pi.on("before_agent_start", (event) => {
    if (setUp.introduction) event.systemPromptOptions.sections.team = setUp.introduction;
  });

  // This changes only what is drawn. Pi would pass a reply's escape codes on to the terminal.
  pi.registerMarkdownTransformer((text, { messageType }) => {
    const harmless = text.replace(/[^\P{Cc}\n\t]/gu, "");
    // Markdown takes "[ann]: hello" for the definition of a link, and would draw nothing.
    return messageType === "user" ? harmless.replace(/^(\[[^\]\n]+\]):(?= )/gm, "$1\u200b:") : harmless;
  });

  // Pi loads its extensions anew for each conversation.
  pi.on("session_start", async (event, ctx) => {
    events = fs.openSync(eventsPath, "a");
    const announcement = path.join(setUp.folder, "session.json");
    const session = { session_id: ctx.sessionManager.getSessionId(), transcript_path: eventsPath };
    fs.writeFileSync(`${announcement}.new`, JSON.stringify(session), { mode: 0o600 });
    fs.renameSync(`${announcement}.new`, announcement);
    if (setUp.returnsToDefaultModel && event.reason === "startup") {
      const { defaultProvider, defaultModel } = pi.getSettings();
      const model = ctx.modelRegistry.find(defaultProvider, defaultModel);
      if (model) await pi.setModel(model);
    }
  });

  askBeforeActing(pi, setUp.preapproved, report);
  const isOurs = takeOrders(pi, path.join(setUp.folder, "orders"), report);
  reportEvents(pi, isOurs, report);

  // Pi aborts its turn when it is killed or loses its terminal, which must not be reported as a person's interrupt.
  const endings = [[process, "SIGHUP"], [process, "SIGTERM"], [process.stdin, "error"], [process.stdout, "error"]];
  function stopReporting() {
    if (events !== undefined) fs.closeSync(events);
    events = undefined;
  }
  pi.on("session_start", () => endings.forEach(([source, name]) => source.on(name, stopReporting)));
  pi.on("session_shutdown", () => {
    stopReporting();
    endings.forEach(([source, name]) => source.off(name, stopReporting));
  });
}
