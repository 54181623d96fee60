// Keeps every signed-in page true. After each event, every few seconds and after Back, it
// fetches the page again and brings each [data-refresh] region up to date in place. It
// then sends "refreshed" to the document, with the fetched page as the detail. A page
// that it cannot keep true says so.

const next = (type, target = document) => new Promise((resume) => target.addEventListener(type, resume, { once: true }));

const main = one("main");
const principalOf = (page) => one(".bar [name=principal]", page)?.value;

// The outcome of a form is said once. It leaves the address, so that Back and a
// reload do not repeat it, but goes with each refresh, so that it lasts while it is true.
const address = new URL(location);
let outcome = address.searchParams.get("done");
if (outcome) {
  address.searchParams.delete("done");
  history.replaceState(history.state, "", address);
}
addEventListener("pagehide", () => {
  outcome = null;
  one("#outcome")?.replaceChildren();
});

// What the person is doing.

// aimedAt is the control or row of the queue that the pointer last moved onto, until they
// act or leave the page idle.
let aimedAt, whenFree;
function aim(control) {
  aimedAt = control;
  if (!aimedAt) whenFree?.();
}
document.addEventListener("pointermove", (event) => aim(event.pointerType !== "touch" && event.target.closest?.("main :is(a, button, label, input, select, summary, .skills li)")));
document.documentElement.addEventListener("pointerleave", () => aim(null));
for (const type of ["click", "keydown", "wheel"]) document.addEventListener(type, () => setTimeout(aim));

// wouldMoveAim lays fresh out in the region's place for a moment, which is never drawn.
function wouldMoveAim(region, fresh) {
  if (!aimedAt || !main.contains(region)) return false;
  if (region.contains(aimedAt)) return true;
  if (!(region.compareDocumentPosition(aimedAt) & Node.DOCUMENT_POSITION_FOLLOWING)) return false;
  const [before, trial] = [aimedAt.getBoundingClientRect(), fresh.cloneNode(true)];
  region.after(trial);
  region.style.display = "none";
  const after = aimedAt.getBoundingClientRect();
  region.removeAttribute("style");
  trial.remove();
  return Math.hypot(after.x - before.x, after.y - before.y) >= 1;
}

function hasUnsentInput() {
  const isEdited = (field) => (field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue);
  return all("input, textarea").some((field) => !field.closest("[role=search]") && isEdited(field));
}

// Regions.

// morph makes old like fresh, and keeps the nodes that they share. So ticks, typed text,
// the focus and a selection stay. An element is left alone while it is being sent,
// or has the same data-state as before.
function morph(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
    return;
  }
  if (old.ariaBusy || ("state" in old.dataset && old.dataset.state === fresh.dataset.state)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open" || old.getAttribute(name) === fresh.getAttribute(name)) continue;
    if (fresh.hasAttribute(name)) old.setAttribute(name, fresh.getAttribute(name));
    else old.removeAttribute(name);
  }
  const spare = Map.groupBy(old.childNodes, identity);
  const pairs = [...fresh.childNodes].map((child) => [spare.get(identity(child))?.shift(), child]);
  [...spare.values()].flat().forEach((child) => child.remove());
  pairs.forEach(([kept, child], i) => {
    if (kept) morph(kept, child);
    if (!kept || old.childNodes[i] !== kept) old.insertBefore(kept ?? child.cloneNode(true), old.childNodes[i] ?? null);
  });
}

// identity keeps a tick or the focus from passing to a control that does something else.
const identity = (node) => [node.nodeName, ...["id", "name", "value", "href", "action"].map((name) => node.getAttribute?.(name))].join(" ");

// served is each region as the server last sent it, before any script changed it.
const served = new Map(all("[data-refresh]").map((region) => [region.id, region.outerHTML]));

// updateRegions returns false if it left one as it was, for the pointer's sake.
function updateRegions(page) {
  let complete = true;
  for (const region of all("[data-refresh]")) {
    const fresh = page.getElementById(region.id);
    if (!fresh || fresh.outerHTML === served.get(region.id)) continue;
    if (wouldMoveAim(region, fresh)) {
      complete = false;
      continue;
    }
    served.set(region.id, fresh.outerHTML);
    morph(region, fresh);
  }
  return complete;
}

// The page as a whole.

let notice;
function showNotice(name) {
  notice = name;
  all("[data-notice]").forEach((each) => (each.hidden = each.dataset.notice !== name));
}

// For a while after a link is followed, a reload would cancel it, and a failed request
// is no sign of a stopped server.
let leftAt = -Infinity;
const isLeaving = () => performance.now() - leftAt < 10_000;
addEventListener("beforeunload", () => (leftAt = performance.now()));
addEventListener("pageshow", () => (leftAt = -Infinity));

// reloadUnlessBusy returns false if a reload would lose something or send a form again.
function reloadUnlessBusy() {
  if (aimedAt || main.dataset.source || hasUnsentInput()) return false;
  if (!isLeaving()) location.reload();
  return true;
}

// checkRevision deals with a version's forms, which are made for one revision of its skill.
// One that can be approved is never swapped unasked, since it may have been read already.
function checkRevision(page) {
  const [stale, fresh] = [one("#stale"), one("#stale", page)];
  if (!stale || !fresh || stale.dataset.revision === fresh.dataset.revision) return;
  if (!(stale.dataset.scanned && one("#approve")) && reloadUnlessBusy()) return;
  stale.hidden = false;
  all("#approve button, #regrant button, button[form=approve]").forEach((button) => (button.disabled = true));
}

function show(page) {
  whenFree = null;
  if (!page) return isLeaving() || showNotice("unreachable");
  if (all("form[aria-busy]:not([data-inline])").length) return; // The change is this page's own.
  // A sign-in in another tab looks like a sign-out for a moment, so one sighting is not enough.
  if (!principalOf(page)) return (notice === "signed-out" && reloadUnlessBusy()) || showNotice("signed-out");
  if (principalOf(page) !== principalOf(document)) return showNotice("other-person");
  if (![main.dataset.page, "frame"].includes(one("main", page).dataset.page)) return reloadUnlessBusy() || showNotice("replaced");
  checkRevision(page);
  const complete = updateRegions(page);
  showNotice(complete ? null : "waiting");
  if (!complete) whenFree = () => show(page);
  document.dispatchEvent(new CustomEvent("refreshed", { detail: page }));
}

// A server that hangs counts as one that has stopped.
const ask = (url, signal) => fetchWithKey(url, { headers: { "Skillbus-Refresh": "1" }, signal });

async function fetchAgain() {
  const url = new URL(main.dataset.source || location.href, location.href);
  if (outcome) url.searchParams.set("done", outcome);
  const response = await ask(url, AbortSignal.timeout(20_000));
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return response.status < 500 && one("main", page) ? page : null;
}

let position = main.dataset.position;
let refreshes = 0;

async function refresh() {
  const mine = ++refreshes;
  const page = await fetchAgain().catch(() => null);
  if (mine !== refreshes) return;
  position = (page && one("main", page).dataset.position) ?? position;
  show(page);
}

// A page that has not been touched for a minute is idle. It still hears of events at
// once, and the next touch ends its wait.
let usedAt = performance.now();
let idleWait;
for (const type of ["pointermove", "pointerdown", "keydown", "wheel", "visibilitychange"]) {
  document.addEventListener(type, () => {
    usedAt = performance.now();
    idleWait?.abort();
  }, { passive: true });
}

const isCutOff = () => notice === "unreachable" || notice === "signed-out";

async function untilRefreshIsDue() {
  if (document.hidden) return next("visibilitychange");
  const idle = performance.now() - usedAt > 60_000;
  if (idle) aim(null);
  idleWait = idle ? new AbortController() : null;
  const signal = idle ? AbortSignal.any([idleWait.signal, AbortSignal.timeout(30_000)]) : AbortSignal.timeout(8000);
  if (isCutOff()) return idle && next("abort", signal);
  await ask(`/live?seen=${position}&idle=${idle}`, signal).catch((error) => error.name === "TimeoutError" && showNotice("unreachable"));
}

// A hidden tab asks nothing, and a page that is slow to make is asked for less often.
async function follow() {
  for (;;) {
    await untilRefreshIsDue();
    const began = performance.now();
    await refresh();
    await pause(Math.min(500 + 4 * (performance.now() - began), 5000) + (notice ? 1000 : 0));
  }
}

if (principalOf(document)) {
  follow();
  document.addEventListener("refresh", refresh);
  addEventListener("pageshow", (event) => event.persisted && setTimeout(refresh));
  // A form that cannot arrive stays on the page, with all that was typed in it.
  addEventListener("submit", async (event) => {
    if (!isCutOff()) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    await refresh();
    if (!isCutOff()) event.target.requestSubmit(event.submitter);
  }, true);
}

// Filters.

let typing;
document.addEventListener("input", (event) => {
  const form = event.target.closest("[data-filter]");
  if (!form) return;
  history.replaceState(history.state, "", location.pathname + "?" + new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));
  aimedAt = whenFree = null;
  clearTimeout(typing);
  typing = setTimeout(refresh, 120);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input:not([type=checkbox]), textarea, select") && one("[type=search]")) {
    event.preventDefault();
    one("[type=search]").focus();
  }
});
