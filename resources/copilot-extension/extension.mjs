// Copilot CLI runs this once for each conversation. It appends the conversation's events to a file in the member's
// private folder, and carries out the orders that the engine leaves there. It never answers a request for permission.
import { joinSession } from "@github/copilot-sdk/extension";
import fs from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const WANTED = new RegExp(
  "^(assistant\\.(message|message_delta|turn_start|turn_retry|usage|idle)|user\\.message|system\\.notification" +
    "|session\\.(idle|error|usage_info|compaction_complete|snapshot_rewind)|tool\\.execution_(start|complete)" +
    "|model\\.call_failure|subagent\\.(started|completed|failed)|permission\\.completed|(elicitation|exit_plan_mode)\\..*)$",
);

const scratch = fileURLToPath(new URL("../../..", import.meta.url));
const events = fs.openSync(path.join(scratch, "events.jsonl"), "a");
const session = await joinSession({ streaming: true });
// The member's approval mode beats a default of the user's, and no flag says so.
if (fs.existsSync(new URL("must-ask", import.meta.url))) await session.rpc.permissions.setMode({ mode: "manual" });
const inbox = path.join(scratch, "inbox", session.sessionId);
const openForms = new Map(); // by request id, how to dismiss each

function record(event) {
  const line = { timestamp: new Date().toISOString(), ...event, session: session.sessionId, process: process.pid };
  fs.writeSync(events, JSON.stringify(line) + "\n");
}

const actions = {
  // A message that is only queued would wait for background work to end.
  send: ({ prompt }) => session.send({ prompt, mode: "immediate" }),
  answer: ({ requestId, result }) => session.rpc.ui.handlePendingElicitation({ requestId, result }),
  review: ({ requestId, response }) => session.rpc.ui.handlePendingExitPlanMode({ requestId, response }),
  stopAgents: () => session.rpc.cancelAllBackgroundAgents(),
  async interrupt() {
    // An abort alone would leave a question on the screen.
    const dismissals = [...openForms.values()].map((dismiss) => dismiss());
    await Promise.all([...dismissals, session.abort(), session.log("Operation cancelled by user", { ephemeral: true })]);
  },
};

function takeOrders() {
  for (const name of fs.readdirSync(inbox).filter((each) => /^\d+\.json$/.test(each)).sort()) {
    const file = path.join(inbox, name);
    let order;
    try {
      order = JSON.parse(fs.readFileSync(file, "utf8"));
      fs.unlinkSync(file);
    } catch {
      continue; // during a reload there are two of us, and the other has taken it
    }
    actions[order.action](order).catch(console.error);
  }
}

session.on((event) => {
  const requestId = event.data?.requestId;
  if (WANTED.test(event.type)) record(event);
  if (event.type === "elicitation.requested") {
    openForms.set(requestId, () => actions.answer({ requestId, result: { action: "cancel" } }));
  } else if (event.type === "exit_plan_mode.requested") {
    openForms.set(requestId, () => actions.review({ requestId, response: { approved: false } }));
  } else if (event.type.endsWith(".completed")) {
    openForms.delete(requestId);
  } else if (event.type === "session.todos_changed") {
    session.rpc.plan.readSqlTodos().then((data) => record({ type: "golutra.todos", id: event.id, data }), console.error);
  }
});

fs.mkdirSync(inbox, { recursive: true });
fs.watch(inbox, { persistent: false }, takeOrders);
process.on("SIGTERM", () => process.exit());
process.on("exit", () => record({ type: "golutra.left", data: {} }));
record({ type: "golutra.joined", data: {} });
takeOrders();
