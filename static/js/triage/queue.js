// The queue's keys, buttons and filters.
import { csrfHeaders } from "../page.js";
import { bind } from "./keys.js";
import { refresh, whileSaving } from "./live.js";
import { box, chosen, cursor, describeChoice, drop, list, pointAt, rows, togglePeek } from "./rows.js";

const [actions, filters, outcome] = ["actions", "filters", "outcome"].map((id) => document.getElementById(id));
let saved = Promise.resolve();

function refuse(text) {
  outcome.replaceChildren(Object.assign(document.createElement("p"), { className: "outcome error", textContent: text }));
  return false;
}

// One request at a time, in the order of the keys. Resolves to whether it was saved.
function send(address, body) {
  const post = async () => {
    const headers = { ...csrfHeaders(), "HX-Request": "true" };
    const answer = await fetch(address, { method: "POST", body, headers }).catch(() => null);
    if (!answer) return refuse("The server cannot be reached. That was not saved.");
    if (answer.headers.has("HX-Refresh")) return refuse("You have been signed out. That was not saved.");
    const text = await answer.text();
    if (answer.ok) return (outcome.innerHTML = text), true;
    return refuse(new DOMParser().parseFromString(text, "text/html").getElementById("cause")?.textContent ?? answer.statusText);
  };
  return whileSaving((saved = saved.then(post)));
}

async function act(deed, assignee = "") {
  const [targets, note] = [chosen(), actions.elements.note.value];
  if (!targets.length) return;
  const body = new URLSearchParams({ do: deed, assignee, note });
  for (const row of targets) body.append(box(row).name, box(row).value);
  for (const row of targets) box(row).checked = false;
  if (deed !== "take" && deed !== "assign") {
    actions.elements.note.value = "";
    moveOnFrom(targets);
  }
  const isSaved = await send(actions.action + location.search, body);
  if (!isSaved) actions.elements.note.value ||= note;
  await refresh();
  if (!isSaved) pointAt(document.getElementById(targets[0].id) ?? cursor());
}

// At once, so that the next key can follow before the server has answered.
function moveOnFrom(targets) {
  const others = (some) => some.find((row) => !targets.includes(row));
  const [all, place] = [rows(), rows().indexOf(cursor())];
  pointAt(others(all.slice(place)) ?? others(all.slice(0, place).reverse()));
  if (list.querySelector("[data-stamp]").dataset.status === "open") targets.forEach(drop);
}

function step(by) {
  const next = rows()[rows().indexOf(cursor()) + by];
  if (!next) return list.querySelector(`.pager [rel=${by > 0 ? "next" : "prev"}]`)?.click();
  const left = cursor();
  pointAt(next);
  if (left?.matches(".left") && !box(left)?.checked) drop(left);
}

const isOnControl = ({ target }) => target.matches("a:not([data-open]), button, summary, input");
bind({
  j: () => step(1),
  k: () => step(-1),
  x: () => cursor() && box(cursor())?.click(),
  Enter: (event) => !isOnControl(event) && cursor()?.querySelector("[data-open]").click(),
  " ": (event) => !isOnControl(event) && cursor() && togglePeek(cursor()),
});

list.addEventListener("click", ({ target }) => {
  const row = target.closest("[data-peek]");
  if (target.matches("[data-pick-all]")) for (const each of list.querySelectorAll("[data-above] .pick input")) each.checked = target.checked;
  if (row) pointAt(row, { follow: false });
  if (row && !target.closest("a, .pick") && !String(getSelection())) row.querySelector("[data-open]").click();
  describeChoice();
});
list.addEventListener("focusin", ({ target }) => target.matches("[data-open]") && pointAt(target.closest("tr"), { follow: false }));

actions?.addEventListener("submit", (event) => (event.preventDefault(), act(event.submitter.value)));
// Enter in the note would press the first button, which says "malicious".
actions?.elements.note?.addEventListener("keydown", (event) => event.key === "Enter" && (event.preventDefault(), event.target.blur()));
actions?.elements.assignee?.addEventListener("change", ({ target }) => {
  act("assign", target.value);
  target.value = "-";
  target.blur();
});

outcome?.addEventListener("submit", async (event) => {
  event.preventDefault();
  await saved; // so that it undoes the last key, not the one before
  const form = outcome.querySelector("form");
  if (!form || !(await send(form.action, new FormData(form)))) return;
  await refresh();
  pointAt(document.getElementById(outcome.querySelector("[data-undone]")?.dataset.undone) ?? cursor());
});

let typing;
function applyFilters() {
  const given = [...new FormData(filters)].filter(([, value]) => value);
  history.replaceState(null, "", given.length ? `?${new URLSearchParams(given)}` : location.pathname);
  const source = filters.elements.source?.value;
  for (const link of document.querySelectorAll("[data-follows-source]")) link.search = source ? `source=${source}` : "";
  refresh({ afresh: true });
}
filters?.addEventListener("input", () => (clearTimeout(typing), (typing = setTimeout(applyFilters, 200))));
filters?.addEventListener("submit", (event) => event.preventDefault());
filters?.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.blur());
filters?.addEventListener("change", ({ target }) => target.matches("select") && target.blur());

const place = document.getElementById(location.hash.slice(1));
pointAt(place ?? rows()[0], { follow: Boolean(place) });
