// The server renders every page. This script adds the session's key to forms, keeps
// pages live, and unfolds long files in place.

// The session.

const welcome = one("[data-key]");
if (welcome) localStorage.setItem("key", welcome.dataset.key);
if (one("#onward")) location.replace(one("#onward").href);
if (one("#keyless")) one("#keyless").hidden = localStorage.getItem("key") !== null;

// A one-time link works again in the browser that used it, whose reply may have been lost.
const attempt = one("#link-attempt");
if (attempt) attempt.value = localStorage.attempt ??= attempt.value;

on("formdata", "form[method=post]", (form, event) => {
  event.formData.set("key", sessionKey());
  event.formData.set("principal", one(".bar [name=principal]")?.value ?? "");
});

on("click", "a[download][href^='/']", async (link, event) => {
  event.preventDefault();
  if (!(await download(link.href))) location.assign(link.href);
});

on("submit", "form[method=post]", (form, event) => {
  if (form.ariaBusy || (form.dataset.confirm && !confirm(form.dataset.confirm))) return event.preventDefault();
  form.ariaBusy = "true";
  if ("inline" in form.dataset) {
    event.preventDefault();
    unfoldForm(form, () => form.submit());
  }
});
addEventListener("pageshow", () => all("[aria-busy]").forEach((form) => (form.ariaBusy = null)));

on("click", "[data-copy]", async (button) => {
  const field = document.getElementById(button.dataset.copy);
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(field.value);
    button.textContent = "Copied";
  } else {
    field.type = "text";
    field.select();
  }
});
on("click", "[data-show]", (button) => {
  const field = document.getElementById(button.dataset.show);
  field.type = field.type === "password" ? "text" : "password";
});

// A confirmation is said once. After Back or a reload it may no longer be true.
const address = new URL(location);
if (address.searchParams.has("done")) {
  address.searchParams.delete("done");
  history.replaceState(history.state, "", address);
}

// Long files.

async function unfold(placeholder, url, options, otherwise) {
  const part = await fetchPage(url, options).then((page) => one("[data-part]", page), () => null);
  if (!part) return otherwise();
  placeholder.replaceWith(part);
  all("[data-from-end]", part).forEach((output) => (output.scrollTop = output.scrollHeight));
}
const unfoldForm = (form, otherwise) => unfold(form, form.action, { method: "POST", body: new URLSearchParams(new FormData(form)) }, otherwise);

// A run's output takes the key, so it is fetched as it comes into view. If that
// fails, its button stays.
const inView = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    inView.unobserve(target);
    unfoldForm(target, () => {});
  }
}, { rootMargin: "100% 0px" });
const unfoldInView = (root) => all("[data-on-view]", root).forEach((form) => inView.observe(form));
unfoldInView(document);

on("click", "[data-more]", (link, event) => {
  event.preventDefault();
  unfold(link, link.href, {}, () => location.assign(link.href));
});
on("toggle", "details[open]", (details) => one("[data-on-open]", details)?.click());

// Live pages.

// watch calls changed whenever the server's stamp moves on from seen. A hidden
// tab waits, since a browser has only six connections to a host.
async function watch(skill, seen, changed) {
  for (;;) {
    if (document.hidden) await new Promise((shown) => document.addEventListener("visibilitychange", shown, { once: true }));
    const hidden = new AbortController();
    const giveUp = () => hidden.abort();
    document.addEventListener("visibilitychange", giveUp, { once: true });
    try {
      const response = await fetchWithKey("/live?" + new URLSearchParams({ skill, seen }), { signal: hidden.signal });
      const stamp = response.headers.get("Skillbus-Stamp");
      if (response.ok && stamp === null) return location.reload();
      if (stamp !== null && stamp !== seen) {
        await changed();
        seen = stamp;
      }
    } catch {
      // The server is restarting, or the tab was hidden.
    }
    document.removeEventListener("visibilitychange", giveUp);
    await pause(1000);
  }
}

// poll keeps up to date a region that changes without an event. It is left alone
// while a form in it is being sent.
async function poll(id, url) {
  for (;;) {
    await pause(3000);
    const fresh = document.hidden ? null : await fetchPage(url).then((page) => page.getElementById(id), () => null);
    const region = document.getElementById(id);
    if (!fresh || fresh.innerHTML === region.innerHTML || one("[aria-busy]", region)) continue;
    const focused = region.contains(document.activeElement) && document.activeElement.href;
    region.replaceWith(fresh);
    all("a", fresh).find((link) => link.href === focused)?.focus({ preventScroll: true });
  }
}
if (one("#problems")) poll("problems", "/problems");
all("[data-poll]").forEach((region) => poll(region.id, region.dataset.poll || location.href));

// updateRows leaves alone each row whose state is the same, and so the output that
// is being read in it.
function updateRows(list, fresh) {
  const same = (row) => [...list.children].find((old) => old.id === row.id && old.dataset.state === row.dataset.state);
  const rows = [...fresh.children].map((row) => same(row) ?? row);
  [...list.children].filter((old) => !rows.includes(old)).forEach((old) => old.remove());
  rows.forEach((row, i) => {
    if (list.children[i] === row) return;
    list.insertBefore(row, list.children[i] ?? null);
    unfoldInView(row);
  });
}

let refreshes = 0;

async function refresh() {
  const mine = ++refreshes;
  const page = await fetchPage(location.href);
  if (mine !== refreshes) return;
  for (const list of all("[data-rows]")) {
    if (page.getElementById(list.id)) updateRows(list, page.getElementById(list.id));
  }
  const { id, value, href } = document.activeElement;
  for (const region of all("[data-refresh]")) {
    const fresh = page.getElementById(region.id);
    if (!fresh || fresh.innerHTML === region.innerHTML) continue;
    const focused = region.contains(document.activeElement);
    region.replaceChildren(...fresh.childNodes);
    if (focused) all("a, input", region).find((e) => e.id === id && e.value === value && e.href === href)?.focus({ preventScroll: true });
  }
  document.dispatchEvent(new CustomEvent("refreshed", { detail: page }));
}
document.addEventListener("refresh", refresh);

const queue = one("[data-watch]");
if (queue) watch("", queue.dataset.watch, refresh);

let typing;
on("input", "[data-filter]", (form) => {
  history.replaceState(history.state, "", location.pathname + "?" + new URLSearchParams([...new FormData(form)].filter(([, value]) => value)));
  clearTimeout(typing);
  typing = setTimeout(refresh, 120);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input:not([type=checkbox]), textarea, select") && one("[type=search]")) {
    event.preventDefault();
    one("[type=search]").focus();
  }
});

const stale = one("#stale");
if (stale) {
  watch(stale.dataset.skill, stale.dataset.revision, () => {
    if (one("[aria-busy]")) return; // The change is this page's own.
    if (!stale.dataset.scanned) return location.reload();
    stale.hidden = false;
    all("#approve button, #regrant button").forEach((button) => (button.disabled = true));
  });
}
