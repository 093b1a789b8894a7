// Reading figures off the server's tables, and writing them for people.

const formatter = (options) => new Intl.NumberFormat("en", options).format;
const compact = formatter({ notation: "compact", maximumSignificantDigits: 3 });
const spelt = formatter({ notation: "compact", compactDisplay: "long", maximumSignificantDigits: 2 });
export const whole = formatter({ maximumFractionDigits: 0 });
export const rounded = formatter({ maximumSignificantDigits: 2 });
export const exact = formatter({ maximumSignificantDigits: 12 });
export const percent = formatter({ style: "percent" });

export function short(value) {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-3)) return value.toExponential(0);
  return size < 1e4 ? exact(+value.toPrecision(3)) : compact(value);
}

export function oneIn(score) {
  if (score > 12) return "1 in over a trillion";
  return `1 in ${(score < 6 ? rounded : spelt)(10 ** score)}`;
}

export const plural = (noun) => (noun.endsWith("s") ? `${noun}es` : noun.replace(/y$/, "ie") + "s");
export const counted = (count, noun) => `${whole(count)} ${count === 1 ? noun : plural(noun)}`;
export const between = (low, high, count) => Array.from({ length: count }, (_, i) => low + ((high - low) * i) / (count - 1));

// How many of the first entries pass a test that, once failed, fails for all the rest.
export function leading(entries, passes) {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    passes(entries[middle]) ? (low = middle + 1) : (high = middle);
  }
  return low;
}

export const atStep = (steps, figures, score) => figures[leading(steps, (step) => step < score)];
export const flaggedAmong = (marks, threshold) => leading(marks.score, (score) => score >= threshold);

// NaN where the table has no figure.
export function interpolate(xs, ys, x) {
  const i = Math.min(Math.max(leading(xs, (other) => other < x), 1), xs.length - 1);
  const share = Math.min(Math.max((x - xs[i - 1]) / (xs[i] - xs[i - 1]) || 0, 0), 1);
  return (ys[i - 1] ?? NaN) * (1 - share) + (ys[i] ?? NaN) * share;
}
