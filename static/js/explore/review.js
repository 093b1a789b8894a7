// Hold-out review: the line moves through the slice's strangest items, and the verdicts on both sides are counted.
import { whole } from "../plots/figures.js";
import { Slider } from "./slider.js";

const slider = new Slider(document.getElementById("threshold"));

function tally(threshold) {
  const rows = [...document.querySelectorAll("#slice [data-score]")];
  for (const row of rows) row.classList.toggle("flagged", Number(row.dataset.score) >= threshold);
  for (const figure of document.querySelectorAll("[data-count]")) figure.textContent = whole(rows.filter((row) => row.matches(figure.dataset.count)).length);
}

slider.watch(tally);
document.addEventListener("htmx:afterSettle", () => tally(slider.value));
