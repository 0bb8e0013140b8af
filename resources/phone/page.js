// Keeps the page current and sends its forms. The engine renders everything; this only carries changes over.
"use strict";

const SETTLE_MS = 700; // a button that has just come or moved takes no press
const SILENCE_MS = 60000; // the engine sends a sign more often than this
const FIRST_SIGN_MS = 10000;
const RETRY_MS = 2000;
const TOAST_MS = 7000;

const [page, main, offline, toast] = ["page", "main", "offline", "toast"].map((id) => document.getElementById(id));
const movedAt = new WeakMap();
const sending = new WeakSet();
let stream, watchdog, toastTimer, reading;
let isStale = false;
let isTouched = false;

const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const isAlike = (a, b) => a.nodeName === b.nodeName && a.id === b.id && a.name === b.name;
const isAtEnd = () => main.scrollHeight - main.scrollTop - main.clientHeight < 40;

// Makes `node` like `fresh`. Nodes stay in place, and with them the focus, typed words, ticks and open details.
function morph(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  if (node.hasAttribute("data-keep")) return;
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "aria-busy" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  const ids = new Set([...fresh.children].map((child) => child.id));
  for (const child of [...node.children]) if (child.id && !ids.has(child.id)) child.remove();
  let next = node.firstChild;
  for (const child of [...fresh.childNodes]) {
    let match = next;
    if (child.id) while (match && !isAlike(match, child)) match = match.nextSibling;
    else if (child.nodeType === Node.ELEMENT_NODE) while (match?.nodeType === Node.TEXT_NODE) match = match.nextSibling;
    if (match && isAlike(match, child)) {
      while (next !== match) next = removed(next);
      next = match.nextSibling;
      morph(match, child);
    } else {
      node.insertBefore(child, next);
    }
  }
  while (next) next = removed(next);
}

function removed(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

function buttons() {
  const place = (button) => `${Math.round(button.getBoundingClientRect().top)} ${button.textContent}`;
  return new Map([...page.querySelectorAll("button")].map((button) => [button, place(button)]));
}

// Shows the fresh page, and holds what the user looks at where it is.
function show(fresh) {
  const before = buttons();
  const follows = "fromEnd" in main.dataset && isAtEnd();
  const top = main.getBoundingClientRect().top;
  const inView = [...main.children].filter((child) => child.id && child.getBoundingClientRect().bottom > top);
  const anchors = inView.map((child) => [child, child.getBoundingClientRect().top]);
  morph(page, fresh);
  const [anchor, was] = anchors.find(([child]) => child.isConnected) ?? [];
  if (follows) main.scrollTop = main.scrollHeight;
  else if (anchor) main.scrollTop += anchor.getBoundingClientRect().top - was;
  for (const [button, place] of buttons()) {
    if (before.get(button) === place || button.closest("#composer")) continue;
    movedAt.set(button, performance.now());
    button.animate({ opacity: [0.4, 0.4, 1] }, SETTLE_MS);
  }
}

async function readAgain() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(SILENCE_MS) });
  if (response.status >= 500) throw new Error(response.statusText);
  const fresh = parse(await response.text()).getElementById("page");
  while (isTouched) await pause(50);
  show(fresh);
  if (!response.ok) stopListening();
  // A reading that began before the connection was lost says nothing of it now.
  if (!response.ok || stream?.readyState === EventSource.OPEN) offline.hidden = true;
  const read = document.querySelector("#read form");
  if (read && !document.hidden) await post(read);
}

// Reads the page again: one reading at a time, and one more if something changed meanwhile.
function refresh() {
  isStale = true;
  reading ??= (async () => {
    while (isStale) {
      isStale = false;
      await readAgain().catch(lost);
    }
    reading = null;
  })();
}

function lost() {
  offline.hidden = false;
  listenSoon();
}

function stopListening() {
  stream?.close();
  clearTimeout(watchdog);
}

function listenSoon() {
  stopListening();
  watchdog = setTimeout(listen, RETRY_MS);
}

function expectSign(ms) {
  clearTimeout(watchdog);
  watchdog = setTimeout(lost, ms);
}

// Opens the stream anew. Its first sign makes the page catch up.
function listen() {
  stopListening();
  isTouched = false;
  if (document.hidden || !("follows" in page.dataset)) return;
  stream = new EventSource(`/live?follows=${encodeURIComponent(page.dataset.follows)}`);
  expectSign(FIRST_SIGN_MS);
  stream.onmessage = () => {
    expectSign(SILENCE_MS);
    refresh();
  };
  stream.onerror = () => {
    listenSoon();
    refresh(); // which tells a revoked session from a lost connection
  };
}

function say(text) {
  toast.textContent = text;
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
}

function post(form) {
  const body = new URLSearchParams(new FormData(form));
  return fetch(form.getAttribute("action"), { method: "POST", body, redirect: "manual" });
}

async function send(form) {
  const field = form.querySelector("textarea");
  const words = field?.value;
  const response = await post(form).catch(() => null);
  if (response?.type !== "opaqueredirect") {
    const reason = response && parse(await response.text()).getElementById("notice");
    say(reason?.textContent ?? toast.dataset.unanswered);
    const anew = reason && form.closest("[data-if-refused]")?.dataset.ifRefused;
    if (anew) setTimeout(() => location.replace(anew), TOAST_MS / 2);
    return;
  }
  if (form.dataset.then) return location.replace(form.dataset.then);
  form.elements.once.value = crypto.randomUUID();
  if (field?.value.startsWith(words)) field.value = field.value.slice(words.length);
  if (field && form.closest("footer")) main.scrollTop = main.scrollHeight;
  toast.hidden = true;
  refresh();
}

addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  const hasMoved = event.timeStamp - movedAt.get(event.submitter) < SETTLE_MS;
  if (hasMoved || sending.has(form)) return;
  sending.add(form);
  form.setAttribute("aria-busy", "true");
  try {
    await send(form);
  } finally {
    sending.delete(form);
    form.removeAttribute("aria-busy");
  }
});

addEventListener("pointerdown", () => (isTouched = true));
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => setTimeout(() => (isTouched = false), 100));
for (const name of ["online", "pageshow"]) addEventListener(name, listen);
for (const name of ["visibilitychange", "resume"]) document.addEventListener(name, listen);
addEventListener("offline", () => "follows" in page.dataset && lost());
toast.addEventListener("click", () => (toast.hidden = true));

// The pairing secret comes as the fragment, which no proxy sees. It must not stay in the history either.
function takeLink() {
  const link = document.getElementById("link");
  if (!link || !location.hash) return;
  link.control.value = location.hash;
  link.hidden = true;
  history.replaceState(null, "", location.pathname);
}

addEventListener("hashchange", takeLink);
takeLink();
if ("fromEnd" in main.dataset) main.scrollTop = main.scrollHeight;
