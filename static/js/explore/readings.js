// The ways to read and to type a threshold. `parse` gives a score, or NaN for what it cannot read.
import { atStep, exact, interpolate, oneIn } from "../plots/figures.js";

const SIZES = { "": 1, k: 1e3, thousand: 1e3, m: 1e6, million: 1e6, b: 1e9, billion: 1e9, t: 1e12, trillion: 1e12 };

// A comma before three digits parts thousands; any other is a decimal mark.
function amount(text) {
  const plain = text.toLowerCase().replace(/[\s_%]|,(?=\d{3}(?!\d))/g, "").replace(",", ".");
  const [, digits, size] = plain.match(/^([\d.]+(?:e[+-]?\d+)?)([a-z]*)$/) ?? [];
  return Number(digits) * SIZES[size];
}

export function rarity({ isCalibrated }) {
  if (!isCalibrated) return { show: (score) => score.toFixed(2), parse: amount, hint: "Type a score, such as 1.5." };
  return {
    show: (score) => (score > 12 ? (10 ** score).toExponential(0) : oneIn(score).replace("1 in ", "")),
    parse: (text) => Math.log10(amount(text.replace(/^\s*1\s*in/i, ""))),
    hint: "Type a number, such as 10,000 or 2 million.",
  };
}

export function caseRate({ steps, cases, days }) {
  const rates = cases.map((count) => (days ? Number((count / days).toPrecision(3)) : count));
  return {
    show: (score) => exact(atStep(steps, rates, score) ?? 0),
    // The lowest threshold from which the cases stay within the budget.
    parse(text) {
      const budget = amount(text);
      return Number.isNaN(budget) ? NaN : (steps[rates.findLastIndex((rate) => rate > budget) + 1] ?? steps.at(-1));
    },
    hint: "Type a number of cases, such as 5.",
  };
}

// Densities go far below the smallest number that JavaScript holds, so digits and exponent are kept apart.
export function density({ scores, raw }) {
  return {
    show(score) {
      const power = -interpolate(scores, raw, score) / Math.LN10;
      if (Math.abs(power) > 1e9) return `10^${power.toExponential(1)}`;
      const [digits, carry] = (10 ** (power - Math.floor(power))).toExponential(1).split("e");
      return `${digits}e${Math.floor(power) + Number(carry)}`;
    },
    parse(text) {
      const [digits, power = 0] = text.toLowerCase().split("e");
      const figure = -(Math.log10(amount(digits)) + Number(power)) * Math.LN10;
      return Number.isNaN(figure) ? NaN : interpolate(raw, scores, figure);
    },
    hint: "Type a density, such as 0.001 or 2.5e-8.",
  };
}

export function denseShare({ steps, shares }) {
  return {
    show: (score) => (100 * (atStep(steps, shares, score) ?? 1)).toFixed(1),
    parse(text) {
      const share = amount(text) / 100;
      return share <= 1 ? (steps[shares.findIndex((other) => other >= share - 0.0005)] ?? steps.at(-1) + 0.01) : NaN;
    },
    hint: "Type a percentage, such as 90.",
  };
}
