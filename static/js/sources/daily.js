import { colour, draw } from "../plots/draw.js";

const DAY = 86_400_000;

async function drawDaily() {
  const element = document.querySelector("[data-daily]:empty");
  if (!element) return;
  const { day, events } = await (await fetch(element.dataset.daily)).json();
  const bars = { type: "bar", x: day, y: events, width: 0.85 * DAY, marker: { color: colour("accent", 0.8) }, hovertemplate: "%{x|%a %Y-%m-%d}: %{y:,} events<extra></extra>" };
  // A short log gets a fortnight's room, so that one day is not a wall.
  const range = [Date.parse(day[0]) - DAY / 2, Math.max(Date.parse(day.at(-1)), Date.parse(day[0]) + 13 * DAY) + DAY / 2];
  await draw(element, [bars], { margin: { l: 48, r: 8, t: 4, b: 24 }, xaxis: { type: "date", range, showgrid: false }, yaxis: { title: { text: "events a day" }, fixedrange: true } });
}

drawDaily();
document.addEventListener("htmx:afterSettle", ({ target }) => target.id === "live" && drawDaily());
