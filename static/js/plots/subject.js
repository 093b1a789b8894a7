// The model that a page shows: where its plots' data is, and how its items are named and opened.
import { oneIn } from "./figures.js";

export function subjectOf(element) {
  const { plots, model, itemUrl, item, entity, calibrated } = element.closest("[data-plots]").dataset;
  const present = (entries) => new URLSearchParams(Object.entries(entries).filter(([, value]) => value != null));
  const isCalibrated = calibrated === "True";
  return {
    item,
    entity,
    isCalibrated,
    rarity: (score) => (isCalibrated ? oneIn(score) : `score ${score.toFixed(2)}`),
    who: (marks, i) => marks.entity[i] ?? `row ${marks.row[i]}`,
    when: (marks, i) => (marks.start[i] ? `${marks.start[i].slice(0, 16).replace("T", " ")} UTC` : ""),
    link: ({ entity, start, record }, i) => `${itemUrl}?${present({ entity: entity[i], start: start[i], record: record[i] })}`,
    async fetch(plot, choices = {}) {
      const answer = await fetch(`${plots}${plot}/?${present({ model, ...choices })}`);
      if (answer.ok && !answer.redirected) return answer.json();
      const cause = new DOMParser().parseFromString(await answer.text(), "text/html").getElementById("cause");
      throw new Error(cause?.textContent ?? "The plot's data could not be fetched. Reload the page.");
    },
  };
}
