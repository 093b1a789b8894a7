// Keeps the list current: it asks often just after a verdict, and seldom otherwise.
import { drop, list, replaceKeepingPlace, rows } from "./rows.js";

const [BRISK, IDLE, MOST, BRISK_FOR] = [200, 2000, 10000, 5000];
const RESTS = 3; // times as long as the last answer took, so that many open pages cannot swamp a busy server
const state = () => list.querySelector("[data-stamp]").dataset;
let [asked, saving, briskUntil, timer] = [0, 0, Date.now() + BRISK_FOR / 2, 0];

async function get(address) {
  const answer = await fetch(address, { headers: { "HX-Request": "true" }, cache: "no-store" });
  if (answer.headers.has("HX-Refresh")) location.reload();
  if (!answer.ok) throw new Error(`The server answered ${answer.status}.`);
  return answer;
}

// An answer that was asked for before a later change is stale, and is dropped.
export async function refresh({ afresh = false } = {}) {
  const [mine, hadCases] = [++asked, state().hasCases];
  const html = await (await get(location.href)).text();
  if (mine !== asked || saving) return;
  if (afresh) rows().forEach(drop);
  replaceKeepingPlace(html);
  if (state().hasCases !== hadCases) return location.reload();
  htmx.process(list);
}

export async function whileSaving(work) {
  [saving, asked] = [saving + 1, asked + 1];
  try {
    return await work;
  } finally {
    [saving, briskUntil] = [saving - 1, Date.now() + BRISK_FOR];
    watch(BRISK);
  }
}

function watch(pause) {
  clearTimeout(timer);
  timer = setTimeout(async () => {
    const started = Date.now();
    try {
      if (!document.hidden && !saving && (await (await get(list.dataset.pulse)).json()).stamp !== state().stamp) await refresh();
    } catch {
      // The server may be restarting: ask again later.
    }
    watch(Math.max(Date.now() < briskUntil ? BRISK : IDLE, Math.min(RESTS * (Date.now() - started), MOST)));
  }, pause);
}

document.addEventListener("job-ended", () => watch(0));
document.addEventListener("visibilitychange", () => watch(0));
watch(BRISK);
