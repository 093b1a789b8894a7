// The Explore page.
import { canShowDepth, hillFigure } from "../plots/hill.js";
import { mapFigure } from "../plots/map.js";
import { histogramFigure } from "../plots/scores.js";
import { bellPanel, follow, plotIn } from "./panels.js";
import { denseShare } from "./readings.js";
import { Slider } from "./slider.js";

const slider = new Slider(document.getElementById("threshold"));
const { subject } = slider;

function hillPanel(card) {
  const plot = plotIn(card, slider);
  if (!canShowDepth()) Object.assign(card.querySelector("[name=flat]"), { checked: true, disabled: true });
  follow(card, ({ x, y, flat }) => plot.show(subject.fetch("hill", { x, y }), (hill) => hillFigure(plot, hill, { flat })));
}

async function mapPanel(card) {
  const plot = plotIn(card, slider);
  const fetching = subject.fetch("map").then(async (map) => [map, await subject.fetch("labelled")]);
  const [map] = (await plot.show(fetching, (both) => mapFigure(plot, ...both))) ?? [];
  if (map?.clusters.dense_share) slider.readAs("share", denseShare(map.clusters.dense_share));
}

function scoresPanel(card) {
  const plot = plotIn(card, slider);
  plot.show(slider.ready.then(() => slider.ladder), (ladder) => histogramFigure(plot, ladder, slider.highest));
}

for (const [id, panel] of Object.entries({ bell: bellPanel, hill: hillPanel, map: mapPanel, scores: scoresPanel })) {
  const card = document.getElementById(id);
  if (card) panel(card, slider);
}
