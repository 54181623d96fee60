// The server renders every page. This script adds the session's key to forms, and
// unfolds long files in place. live.js keeps the pages up to date.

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
document.addEventListener("refreshed", () => unfoldInView(document));

on("click", "[data-more]", (link, event) => {
  event.preventDefault();
  unfold(link, link.href, {}, () => location.assign(link.href));
});
on("toggle", "details[open]", (details) => one("[data-on-open]", details)?.click());
