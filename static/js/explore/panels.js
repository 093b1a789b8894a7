// Ties the cards that hold plots to the slider and to their own controls.
import { bellFigure } from "../plots/bell.js";
import { Plot } from "../plots/plot.js";
import { density } from "./readings.js";

export function plotIn(card, slider) {
  const plot = new Plot(card.querySelector(".plot"));
  slider.watch((threshold) => plot.move(threshold));
  return plot;
}

// Calls `redraw` with the card's choices, now and on each change. They are kept in the address, for links and reloads.
export function follow(card, redraw) {
  const fields = [...card.querySelectorAll("select, input")];
  const choices = () => Object.fromEntries(fields.map(({ name, type, checked, value }) => [name, type === "checkbox" ? checked : value]));
  card.addEventListener("change", ({ target }) => {
    const address = new URL(location);
    choices()[target.name] ? address.searchParams.set(target.name, target.value) : address.searchParams.delete(target.name);
    history.replaceState(null, "", address);
    redraw(choices());
  });
  redraw(choices());
}

export function bellPanel(card, slider) {
  const plot = plotIn(card, slider);
  follow(card, async ({ feature, magnified }) => {
    const bell = await plot.show(plot.subject.fetch("bell", { feature }), (data) => bellFigure(plot, data, { magnified }));
    if (bell) slider.readAs("density", density(bell));
  });
}
