// Keeps what a person has ticked and typed until its form has succeeded.
//
// A field is kept if it, or an element around it, has data-keep. That attribute names
// what the input is about, such as a digest and a scan, and the input comes back only
// where it reads the same. An empty one keeps nothing. Only differences from the page's
// defaults are stored, for this tab and this person. A browser's own restoring goes by
// position, so these forms turn it off.

const principal = one(".bar [name=principal]")?.value;
const isBox = (field) => field.type === "checkbox";
const subjectOf = (field) => field.closest("[data-keep]")?.dataset.keep;
const isKept = (field) => field.matches("input:not([type=hidden], :disabled), textarea, select") && subjectOf(field);
const keptFields = () => all("input, textarea, select").filter(isKept);

function keyOf(field) {
  return JSON.stringify([subjectOf(field), field.name || field.ariaLabel, isBox(field) ? field.value : ""]);
}

function defaultOf(field) {
  if (field.options) return ([...field.options].find((option) => option.defaultSelected) ?? field.options[0])?.value;
  return isBox(field) ? field.defaultChecked : field.defaultValue;
}

// load gives the sign-in page whatever is there, since the same person may return.
function load() {
  const kept = JSON.parse(sessionStorage.getItem("forms"));
  return kept && (!principal || kept.principal === principal) ? kept : { principal, edits: {}, sent: [] };
}

function update(change) {
  const kept = load();
  change(kept);
  sessionStorage.setItem("forms", JSON.stringify(kept));
}

function save(field) {
  const value = isBox(field) ? field.checked : field.value;
  update(({ edits }) => (edits[keyOf(field)] = value === defaultOf(field) ? undefined : value));
}

// restore tells each group of fields of the ticks that it has no box for.
function restore() {
  const { edits } = load();
  for (const field of keptFields()) {
    const edit = edits[keyOf(field)];
    field[isBox(field) ? "checked" : "value"] = edit ?? defaultOf(field);
    if (edit !== undefined) field.closest("details")?.setAttribute("open", "");
    delete edits[keyOf(field)];
  }
  for (const group of all("[data-keep]")) {
    const missing = Object.keys(edits).filter((key) => edits[key] === true).map((key) => JSON.parse(key))
      .filter(([about]) => about === group.dataset.keep).map(([, , value]) => value);
    group.dispatchEvent(new CustomEvent("restored", { detail: { missing } }));
  }
}

// settle forgets the fields of the form that led to this page, unless it was refused. A
// form that got no answer is left by Back or a reload, and so is kept too.
function settle(isAnswer) {
  update((kept) => {
    if (isAnswer && principal && !one("#problem")) kept.sent.forEach((key) => delete kept.edits[key]);
    kept.sent = [];
  });
}

for (const type of ["input", "change"]) on(type, "input, textarea, select", (field) => isKept(field) && save(field));
on("formdata", "form[method=post]", (form) => update((kept) => (kept.sent = [...form.elements].filter(isKept).map(keyOf))));
on("formdata", "form[action='/logout']", () => sessionStorage.removeItem("forms"));
addEventListener("pageshow", (event) => {
  if (!event.persisted) return;
  settle(false);
  restore();
});
settle(performance.getEntriesByType("navigation")[0]?.type === "navigate" && document.referrer.startsWith(location.origin));
restore();
