// The analyst's place in the queue: the cursor, the chosen rows and the open peeks.

export const list = document.getElementById("list");
export const rows = () => [...list.querySelectorAll("[data-peek]")];
export const cursor = () => list.querySelector(".cursor");
export const box = (row) => row.querySelector(".pick input");
const ticked = () => rows().filter((row) => box(row)?.checked);
export const chosen = () => (ticked().length ? ticked() : [cursor()].filter(Boolean));
const peekOf = (row) => (row.nextElementSibling?.matches(".peek") ? row.nextElementSibling : null);

export function describeChoice() {
  const label = document.getElementById("chosen");
  const [first, second] = chosen();
  const cases = chosen().reduce((sum, row) => sum + Number(row.dataset.size), 0);
  if (label) label.textContent = second ? `${cases.toLocaleString("en")} cases` : (first?.dataset.name ?? "");
}

export function pointAt(row, { follow = true } = {}) {
  cursor()?.classList.remove("cursor");
  row?.classList.add("cursor");
  if (row && follow) {
    row.querySelector("[data-open]").focus({ preventScroll: true });
    row.scrollIntoView({ block: "nearest" });
  }
  describeChoice();
}

export function drop(row) {
  peekOf(row)?.remove();
  row.remove();
}

export async function togglePeek(row) {
  if (peekOf(row)) return peekOf(row).remove();
  const peek = Object.assign(document.createElement("tr"), { className: "peek" });
  const cell = Object.assign(peek.insertCell(), { colSpan: row.cells.length, textContent: "Fetching…" });
  row.after(peek);
  const answer = await fetch(row.dataset.peek, { headers: { "HX-Request": "true" } }).catch(() => null);
  if (answer?.ok) cell.innerHTML = await answer.text();
  else cell.textContent = "This case cannot be fetched. It may have left the queue.";
}

// Put a fresh list in, and leave everything that the analyst was on where it was on the screen.
export function replaceKeepingPlace(html) {
  const before = rows().map((row) => ({ row, peek: peekOf(row), isTicked: box(row)?.checked, isAbove: row.parentElement.matches("[data-above]") }));
  const [at, hadFocus] = [cursor(), list.contains(document.activeElement)];
  const top = at?.getBoundingClientRect().top;
  list.innerHTML = html;
  before.forEach(({ row: old, peek, isTicked, isAbove }, place) => {
    let row = document.getElementById(old.id);
    // A row that is in use stays, struck out: the next key must not land on a case that the analyst has not read.
    if (!row && (old === at || isTicked)) {
      const body = list.querySelector("[data-above]");
      const next = rows()[place];
      old.classList.add("left");
      next && (next.parentElement === body) === isAbove ? next.before(old) : body?.append(old);
      row = old;
    }
    if (!row) return;
    if (peek) row.after(peek);
    if (isTicked) box(row).checked = true;
    row.classList.toggle("moved", row.dataset.lift !== old.dataset.lift);
  });
  const known = new Set(before.map(({ row }) => row.id));
  for (const row of rows()) if (!known.has(row.id) && row.dataset.lift > 0) row.classList.add("moved");
  const now = at && document.getElementById(at.id);
  pointAt(now ?? rows()[0], { follow: false });
  if (now && hadFocus) now.querySelector("[data-open]").focus({ preventScroll: true });
  if (now && scrollY > 0) scrollBy(0, now.getBoundingClientRect().top - top);
}
