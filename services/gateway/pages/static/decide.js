// A version's page: the count of accepted warnings, and the grant's editor. It runs
// before forms.js, so that it hears what that restores.

function countAccepted() {
  if (!one("#accepted")) return;
  const accepted = all("[name=accept]:checked").length;
  one("#accepted").textContent = accepted;
  one(".progress").classList.toggle("complete", accepted === all("[name=accept]").length);
}
on("change", "[name=accept]", countAccepted);
on("restored", "#warnings", countAccepted);

// Opening a fold that holds a field goes on to the field.
on("click", "details:not([open]):is(.add, .add-note, .refuse) > summary", (summary, event) => {
  event.preventDefault();
  summary.parentElement.open = true;
  one("textarea, input:not([type=hidden])", summary.parentElement).focus();
});

const grantBoxes = () => all("#grant [type=checkbox]");
const plural = (n, noun) => `${n || "no"} ${noun}${n > 1 ? "s" : ""}`;

function showGrant() {
  const edits = grantBoxes().filter((box) => box.checked !== box.defaultChecked);
  grantBoxes().forEach((box) => box.closest("li").classList.toggle("edited", edits.includes(box)));
  all("[data-edits]").forEach((label) => (label.textContent = `${plural(edits.length, "change")} not saved.`));
  const ticked = (...kinds) => kinds.flatMap((kind) => all(`[data-kind=${kind}] :checked`)).length;
  const reach = one("[name=unconfined]").checked ? ["every tool and host"] : [plural(ticked("tool"), "tool"), plural(ticked("host"), "host")];
  const more = Object.entries({ folder: ticked("read", "write"), secret: ticked("secret"), trigger: ticked("cron") });
  const summary = [...reach, ...more.filter(([, n]) => n).map(([noun, n]) => plural(n, noun))];
  all("[data-granted]").forEach((label) => (label.textContent = summary.join(", ")));
}
on("change", "#grant [type=checkbox]", showGrant);

// edit changes a field as a person would, so that it is counted and kept.
function edit(field, change) {
  Object.assign(field, change).dispatchEvent(new Event("change"));
}

// tickPermission has the server check an entry and draw its box. It returns why it could not.
async function tickPermission(entry) {
  const body = new URLSearchParams(entry);
  body.set("key", sessionKey());
  const page = await fetchPage(one("#grant").dataset.permission, { method: "POST", body }).catch(() => null);
  const drawn = page && one("[data-part] [type=checkbox]", page);
  if (!drawn) return (page && one("#problem p", page)?.textContent) || "The server did not answer. Reload the page, and try again.";
  const known = grantBoxes().find((box) => box.value === drawn.value);
  if (!known) one(`[data-kind=${body.get("kind")}] ul`).append(drawn.closest("li"));
  edit(known ?? drawn, { checked: true });
}

async function addTyped(row) {
  const [field, alert] = [one(".add input", row), one("[role=alert]", row)];
  const problem = await tickPermission({ kind: row.dataset.kind, value: field.value });
  [alert.textContent, alert.hidden] = [problem ?? "", !problem];
  if (problem) {
    one(".add", row).open = true;
    field.focus();
  } else {
    edit(field, { value: "" });
  }
  return !problem;
}
on("click", ".add button", (button) => addTyped(button.closest("[data-kind]")));
on("keydown", ".add input", (field, event) => event.key === "Enter" && addTyped(field.closest("[data-kind]")));

// An entry that was typed has no box until the server draws it again.
let restoring;
async function redraw(entries) {
  for (const entry of entries) await tickPermission(entry);
}
on("restored", "#grant", (_, { detail: { missing } }) => {
  showGrant();
  if (missing.length) restoring = redraw(missing).then(() => (restoring = null));
});

// Text that is still in a field is added before its form is sent.
addEventListener("submit", async (event) => {
  if (event.target !== one("#grant [name=unconfined]")?.form) return;
  const typed = all("#grant [data-kind]").filter((row) => one(".add input", row).value.trim());
  if (!typed.length && !restoring) return;
  event.preventDefault();
  event.stopPropagation();
  await restoring;
  if ((await Promise.all(typed.map(addTyped))).every(Boolean)) event.target.requestSubmit(event.submitter);
}, true);
