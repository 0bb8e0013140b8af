// Takes messages and interrupts from a folder, a file for each, so that no key is pressed for them.
import fs from "node:fs";
import path from "node:path";

// Returns a function that says whether a text came in this way.
export function takeOrders(pi, folder, report) {
  let watcher;
  let sent = [];

  function carryOut(ctx) {
    for (const name of fs.readdirSync(folder).filter((each) => each.endsWith(".json")).sort()) {
      const order = JSON.parse(fs.readFileSync(path.join(folder, name), "utf8"));
      fs.unlinkSync(path.join(folder, name));
      if (order.type === "interrupt") {
        ctx.abort();
      } else {
        sent.push(order.text);
        pi.sendUserMessage(order.text, { deliverAs: "steer" });
      }
    }
  }

  pi.on("session_start", (_event, ctx) => {
    watcher = fs.watch(folder, () => carryOut(ctx));
    setImmediate(() => watcher && carryOut(ctx));
    report("listening");
  });
  pi.on("session_shutdown", () => {
    watcher?.close();
    watcher = undefined;
  });
  pi.on("message_end", ({ message }) => {
    if (message.role === "user") sent = sent.filter((text) => text !== message.content[0]?.text);
  });
  // An interrupt moves waiting messages into the box, where ours would pass for a person's draft.
  pi.on("agent_settled", (event, ctx) => {
    if (!event.aborted || sent.length === 0) return;
    const draft = sent.splice(0).reduce((rest, text) => rest.replace(text, ""), ctx.ui.getEditorText());
    ctx.ui.setEditorText(draft.trim());
  });
  return (text) => sent.includes(text);
}
