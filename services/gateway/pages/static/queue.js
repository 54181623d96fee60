// The queue: its ticks, its bulk actions, and rows that stay where they are.

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// What is stored lasts as long as the tab, and is one person's.
const storageKey = (name) => `${one(".bar [name=principal]")?.value} ${name}`;
const load = (name) => JSON.parse(sessionStorage.getItem(storageKey(name)));
function store(name, value) {
  try {
    sessionStorage.setItem(storageKey(name), JSON.stringify(value));
  } catch {
    // Too many ticks to keep. An older set must not come back in their place.
    sessionStorage.removeItem(storageKey(name));
  }
}

// Other pages lead back to the search that they were opened from.
const linked = new WeakSet();
function linkToList() {
  const query = new URLSearchParams(load("list") ?? "");
  query.delete("as_of");
  for (const link of all("#next-draft, .crumbs a[href='/']").filter((link) => !linked.has(link))) {
    link.search = new URLSearchParams([...new URLSearchParams(link.search), ...query]);
    linked.add(link);
  }
}
linkToList();
document.addEventListener("refreshed", linkToList);

const form = one("#queue");
const rows = () => one("#rows");
const boxes = (root = rows()) => all("[name=draft]:enabled", root);
const nameOf = (tick) => tick.split(" ")[0];
const tickOf = ({ name, digest, scan }) => `${name} ${digest} ${scan}`;

// ask returns the server's JSON, or throws the words of the page that came instead.
async function ask(url, options) {
  const response = await fetchWithKey(url, options).catch(() => null);
  if (!response) throw new Error("The server did not answer.");
  if (response.headers.get("Content-Type") === "application/json") return response.json();
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const message = one("#problem p, [role=alert]", page)?.textContent ?? "Reload the page, and try again.";
  throw Object.assign(new Error(message), { refused: response.status < 500 });
}

// Ticks. Each is a name, a digest and a scan, so none passes to another version.

let ticks = new Map();
let lost = 0;
const ticksKey = () => `ticks ${form.dataset.status}`;

function setTick(tick, ticked) {
  if (ticked) ticks.set(nameOf(tick), tick);
  else ticks.delete(nameOf(tick));
}

function dropTick(name) {
  if (ticks.delete(name)) lost++;
}

function showTicks() {
  if (!one("#bulk")) return;
  for (const box of all("[name=draft]", rows())) {
    const tick = ticks.get(nameOf(box.value));
    box.checked = !box.disabled && tick === box.value;
    if (tick && !box.checked && (!box.disabled || tick === box.value)) dropTick(nameOf(tick));
  }
  for (const box of all("#tick-all, .tick-group")) {
    const covered = boxes(box.closest(".group") ?? undefined);
    const ticked = covered.filter((draft) => draft.checked).length;
    box.disabled = covered.length === 0;
    box.checked = ticked > 0 && ticked === covered.length;
    box.indeterminate = ticked > 0 && !box.checked;
  }
  one("#ticked").textContent = ticks.size;
  one("#lost").textContent = lost ? `, ${lost} dropped` : "";
  all("#bulk [data-acts]").forEach((button) => (button.disabled = ticks.size === 0));
  store(ticksKey(), [...ticks.values()]);
}

// checkTicks drops those on other pages whose versions have been decided on or replaced.
let checking = false;
async function checkTicks() {
  const asked = [...ticks.values()];
  if (checking || asked.length === boxes().filter((box) => box.checked).length) return;
  checking = true;
  const selection = await ask(`/selection?status=${form.dataset.status}`).catch(() => null);
  checking = false;
  if (!selection || form.ariaBusy) return;
  const current = new Set(selection.skills.map(tickOf));
  asked.filter((tick) => !current.has(tick) && ticks.get(nameOf(tick)) === tick).map(nameOf).forEach(dropTick);
  showTicks();
}

// tickMatches asks for the list that is shown, so it gets nothing that has arrived since.
async function tickMatches() {
  try {
    const { skills } = await ask(`/selection?${rows().dataset.list}`);
    skills.forEach((skill) => setTick(tickOf(skill), true));
  } catch (error) {
    report({ problem: error.message });
  }
  lost = 0;
  showTicks();
}

// Rows. The address names the position that the list is as of.

let showsAnew = false;

function pinList() {
  const query = new URLSearchParams(rows().dataset.list);
  if (!one("li", rows())) query.delete("as_of");
  history.replaceState(history.state, "", `/?${query}`);
  store("list", String(query));
}

function showNewest() {
  const query = new URLSearchParams(location.search);
  ["as_of", "after"].forEach((name) => query.delete(name));
  history.replaceState(history.state, "", `/?${query}`);
  showsAnew = true;
  document.dispatchEvent(new Event("refresh"));
}

const drawn = new WeakMap();
const rememberRows = () => all("li", rows()).forEach((row) => drawn.set(row, row.innerHTML));

// updateRow keeps a row's place and height, also once it has left the list.
function updateRow(row, fresh) {
  if (fresh?.dataset.digest !== row.dataset.digest) {
    row.classList.add("gone");
    all("input", row).forEach((box) => (box.disabled = true));
  } else if (fresh.innerHTML !== drawn.get(row)) {
    const focused = all("a, input", row).indexOf(document.activeElement);
    row.style.minHeight = `${row.getBoundingClientRect().height}px`;
    drawn.set(row, fresh.innerHTML);
    row.replaceChildren(...fresh.childNodes);
    all("a, input", row)[focused]?.focus({ preventScroll: true });
  }
}

function update(page) {
  const fresh = one("#rows", page);
  if (!fresh || form.ariaBusy) return;
  const [answered, asked] = [fresh.dataset.list, location.search].map((query) => new URLSearchParams(query));
  if (["search", "agent", "category"].some((name) => answered.get(name) !== asked.get(name))) return; // Typing has gone on.
  const moved = fresh.dataset.position !== rows().dataset.position;
  if (fresh.dataset.list !== rows().dataset.list || showsAnew) {
    showsAnew = false;
    rows().replaceWith(fresh);
    const [categories, { value, hidden, children }] = [one("[name=category]"), one("[name=category]", page)];
    categories.replaceChildren(...children);
    Object.assign(categories, { value, hidden });
    rememberRows();
    pinList();
  } else {
    rows().dataset.position = fresh.dataset.position;
    all("li", rows()).forEach((row) => updateRow(row, page.getElementById(row.id)));
  }
  for (const id of ["matches", "newer", "tick-matches"].filter((id) => document.getElementById(id))) {
    const [shown, { textContent, hidden }] = [document.getElementById(id), page.getElementById(id)];
    if (shown.textContent !== textContent) shown.textContent = textContent;
    shown.hidden = hidden;
  }
  showTicks();
  if (moved) checkTicks();
}

// Bulk actions. A report tells of what was done and when, so it stays true.

const pastTense = { approve: "approved", reject: "rejected", publish: "published" };
const namesShown = 50;

function showReport() {
  const { verb, time, done, voted, tooFew, unconfined, leftOut = [], unsent, problem } = history.state?.bulk ?? {};
  const counted = (n) => `${n} ${verb === "publish" ? "skill" : "draft"}${n === 1 ? "" : "s"}`;
  const left = leftOut.reduce((sum, group) => sum + group.count, 0);
  const at = new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short", timeZone: form.dataset.zone });
  const sentences = [
    done && `You ${pastTense[verb]} ${counted(done)} on ${at}.`,
    voted && `Your approval of ${counted(voted)} was recorded on ${at}, for a second person to agree.`,
    tooFew && `For ${tooFew}, nobody else could.`,
    unconfined && `${unconfined} unconfined.`,
    left && !done && !voted && `Nothing was ${pastTense[verb]} on ${at}.`,
    left && `Left out: ${left}.`,
    unsent && `It stopped before ${unsent} more were confirmed. Those that remain stayed selected.`,
    problem,
  ].filter(Boolean);
  const link = ({ name, digest }) => element("a", { href: `/skills/${encodeURIComponent(name)}?digest=${digest}` }, name);
  const groups = leftOut.map(({ why, count, skills }) => element("details", {},
    element("summary", {}, `${count} because ${count === 1 ? "it" : "each"} ${why}`),
    element("p", { className: "chips" }, ...skills.map(link), count > skills.length ? `and ${count - skills.length} more` : "")));
  one("#report div").replaceChildren(element("p", {}, sentences.join(" ")), ...groups);
  one("#report").hidden = sentences.length === 0;
  one("#report").className = `banner ${problem || left || unsent ? "warn" : "good"}`;
}

const keepReport = (bulk) => history.replaceState({ ...history.state, bulk }, "");

function report(bulk) {
  keepReport(bulk);
  showReport();
}

function tally(total, result) {
  total.unsent--;
  if (result.left_out) {
    let group = total.leftOut.find(({ why }) => why === result.left_out);
    if (!group) total.leftOut.push((group = { why: result.left_out, count: 0, skills: [] }));
    if (group.count++ < namesShown) group.skills.push(result);
    return;
  }
  ticks.delete(result.name);
  total[result.awaits_second ? "voted" : "done"]++;
  if (result.unconfined) total.unconfined++;
  if (result.too_few_approvers) total.tooFew++;
}

async function act(verb) {
  const [queued, batchSize] = [[...ticks.values()], Number(form.dataset.batch)];
  const total = { verb, time: Date.now(), done: 0, voted: 0, tooFew: 0, unconfined: 0, leftOut: [], unsent: queued.length };
  const fields = [...new FormData(form)].filter(([name]) => name !== "draft");
  form.ariaBusy = "true";
  try {
    for (let sent = 0; sent < queued.length; sent += batchSize) {
      keepReport(total);
      one("#ticked").textContent = `${sent} done of ${queued.length}`;
      const batch = queued.slice(sent, sent + batchSize).map((tick) => ["draft", tick]);
      const { results } = await ask(form.action, { method: "POST", body: new URLSearchParams([...fields, ["verb", verb], ...batch]) });
      results.forEach((result) => tally(total, result));
    }
    if (verb === "reject") setReason("");
    if (verb === "approve") one("[name=unconfined]").checked = false;
  } catch (error) {
    total.problem = error.message;
    if (error.refused && total.unsent === queued.length) total.unsent = 0;
  }
  [form.ariaBusy, lost] = [null, 0];
  total.leftOut.sort((a, b) => b.count - a.count);
  report(total);
  showTicks();
  showNewest();
  one("#report").focus();
}

function setReason(text) {
  if (one("#bulk-reason")) one("#bulk-reason").value = text;
  store("reason", text);
}

function restore() {
  ticks = new Map((load(ticksKey()) ?? []).map((tick) => [nameOf(tick), tick]));
  setReason(load("reason") ?? "");
  pinList();
  showReport();
  showTicks();
  checkTicks();
}

const clicks = {
  "#tick-matches": tickMatches,
  "#newer": showNewest,
  "#report button": () => report(null),
  "#untick": () => {
    [ticks, lost] = [new Map(), 0];
    showTicks();
  },
  ".to-actions": () => one("#bulk .primary").focus(),
  "#approve-ticked": () => act("approve"),
  "#publish-ticked": () => act("publish"),
  "#reject-ticked": () => (one("#bulk-reason").value.trim() ? act("reject") : one("#bulk-reason").reportValidity()),
};

if (form) {
  rememberRows();
  restore();
  const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
  if (!one("#newer").hidden && (!one("li", rows()) || (isReload && !location.search.includes("after=")))) showNewest();
  addEventListener("pageshow", (event) => event.persisted && restore());
  addEventListener("beforeunload", (event) => form.ariaBusy && event.preventDefault());
  document.addEventListener("refreshed", (event) => update(event.detail));
  document.addEventListener("click", (event) => {
    const selector = Object.keys(clicks).find((selector) => event.target.closest(selector));
    if (selector && !form.ariaBusy) clicks[selector]();
  });
  // Enter in the reason's field rejects. On a box it does nothing.
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    if (event.target.id === "bulk-reason") one("#reject-ticked").click();
  });
  form.addEventListener("input", ({ target }) => {
    if (target.id === "bulk-reason") return store("reason", target.value);
    if (!target.matches("#tick-all, .tick-group, [name=draft]")) return;
    const covered = target.name === "draft" ? [target] : boxes(target.closest(".group") ?? undefined);
    covered.forEach((box) => setTick(box.value, target.checked));
    lost = 0;
    showTicks();
  });
}
