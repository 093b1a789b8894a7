// The threshold's slider (explore/slider.html). All that it shows comes from tables that the page already has.
import { atStep, between, short, whole } from "../plots/figures.js";
import { subjectOf } from "../plots/subject.js";
import { caseRate, rarity } from "./readings.js";

const HIGHEST = 100;

export class Slider {
  #watchers = [];
  #readings = new Map();

  constructor(card) {
    this.card = card;
    this.subject = subjectOf(card);
    this.range = card.querySelector("[type=range]");
    this.value = this.saved = Number(card.dataset.saved);
    this.ladder = this.subject.fetch("ladder");
    this.ready = this.ladder.then((ladder) => this.#start(ladder), (error) => (this.#part("problem").textContent = error.message));
  }

  #part = (name) => this.card.querySelector(`[data-part="${name}"]`);

  #start(ladder) {
    const { steps, cases, flagged, marks } = ladder;
    this.lowest = Math.min(steps[0], this.saved);
    this.highest = Math.ceil(Math.max(Math.min(marks.score[0] ?? 0, 9), this.saved + 1));
    Object.assign(this.range, { min: Math.floor(100 * this.lowest) / 100, max: this.highest, disabled: false });
    this.#drawScale();
    this.range.addEventListener("input", () => this.set(Math.max(this.range.valueAsNumber, this.lowest)));
    this.#part("reset").addEventListener("click", () => this.set(this.saved));
    document.addEventListener("click", ({ target }) => target.matches("[data-threshold]") && this.set(Number(target.dataset.threshold)));
    this.readAs("rarity", rarity(this.subject));
    this.readAs("rate", caseRate(ladder));
    this.watch((score) => {
      const [count, before] = [score, this.saved].map((at) => atStep(steps, cases, at) ?? 0);
      const items = atStep(steps, flagged, score) ?? 0;
      const over = score < steps[0] ? "over " : "";
      this.#part("cases").textContent = whole(count);
      this.#part("change").textContent = count === before ? "" : `${count > before ? "+" : "−"}${whole(Math.abs(count - before))}`;
      this.#part("flagged").textContent = over + whole(items);
      this.#part("drawn").textContent = items > marks.score.length ? `top ${whole(marks.score.length)} drawn` : "";
    });
    this.set(this.saved);
  }

  #drawScale() {
    const shareOf = (score) => (score - this.range.min) / (this.highest - this.range.min);
    const tick = (score, textContent, className = "") => {
      const span = Object.assign(document.createElement("span"), { textContent, className });
      span.style.setProperty("--at", shareOf(score));
      return span;
    };
    const scores = between(1, 12, 12).filter((score) => score >= this.lowest && score <= this.highest);
    const ticks = scores.map((score) => tick(score, this.subject.isCalibrated ? short(10 ** score) : score));
    this.#part("scale").replaceChildren(...ticks, tick(this.saved, "", "saved"));
    this.watch((score) => this.range.style.setProperty("--at", shareOf(Math.min(score, this.highest))));
  }

  watch(watcher) {
    this.#watchers.push(watcher);
    watcher(this.value);
  }

  // Lets a field show the threshold with `show(score)`, and set it with `parse(text)`. See readings.js.
  readAs(name, reading) {
    const field = this.card.querySelector(`[data-reading="${name}"]`);
    this.#readings.set(field, reading);
    Object.assign(field, { disabled: false, value: reading.show(this.value) });
    field.oninput = () => field.setCustomValidity("");
    field.onchange = () => {
      const score = field.value.trim() ? reading.parse(field.value) : NaN;
      if (!Number.isNaN(score)) return this.set(Math.min(Math.max(score, this.lowest), HIGHEST));
      field.setCustomValidity(reading.hint);
      field.reportValidity();
    };
  }

  set(score) {
    this.value = this.range.value = score;
    this.range.setAttribute("aria-valuetext", this.subject.rarity(score));
    for (const [field, { show }] of this.#readings) Object.assign(field, { value: show(score) }).setCustomValidity("");
    for (const field of this.card.querySelectorAll("[name=score]")) field.value = score;
    for (const button of this.card.querySelectorAll("button")) button.disabled = score === this.saved;
    for (const watcher of this.#watchers) watcher(score);
  }
}
