// One item on its feature's bell curve (explore/item_curve.html), wherever a page includes it.
import { bellFigure } from "../plots/bell.js";
import { Plot } from "../plots/plot.js";

function start() {
  for (const figure of document.querySelectorAll("[data-item-curve]")) {
    const { itemCurve: feature, value, saved } = figure.dataset;
    const plot = new Plot(figure.querySelector(".plot"));
    delete figure.dataset.itemCurve;
    plot.move(Number(saved));
    plot.show(plot.subject.fetch("bell", { feature }), (bell) => bellFigure(plot, bell, { spotlight: Number(value) }));
  }
}

start();
document.addEventListener("htmx:afterSettle", start);
