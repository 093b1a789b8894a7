// One feature's bell curve over its histogram, with the threshold's two lines.
import { colour, escape } from "./draw.js";
import { between, counted, exact, interpolate, plural, short } from "./figures.js";

const normal = (x) => Math.exp((-x * x) / 2) / Math.sqrt(2 * Math.PI);
export const cut = (name, most = 60) => (name.length > most ? `${name.slice(0, most - 1)}…` : name);
export const valued = (name, value) => `${name}: ${value === null ? "blank" : exact(value)}`;

export function ticked({ positions, values }) {
  const brief = values.map(short);
  return { tickvals: positions, ticktext: new Set(brief).size < brief.length ? values.map(exact) : brief };
}

// With `magnified`, heights are logarithms, so that a bar of one item can be seen. `spotlight` is one item's value.
export function bellFigure(plot, bell, { magnified = false, spotlight = null } = {}) {
  const { bars, marks, ruler, extent } = bell;
  const floor = Math.min(0.01, ...bars.height) / 4;
  const lift = (height) => (magnified ? Math.max(Math.log(height / floor), 0) : height);
  const curve = (x) => lift(normal(x));
  const along = (from, to) => between(from, to, 240);
  const span = (i) => (bars.from[i] === bars.to[i] ? exact(bars.to[i]) : `${short(bars.from[i])} to ${short(bars.to[i])}`);
  const traces = [
    {
      type: "bar",
      x: bars.left.map((left, i) => (left + bars.right[i]) / 2),
      y: bars.height.map(lift),
      width: bars.left.map((left, i) => bars.right[i] - left),
      hovertext: bars.count.map((count, i) => `${span(i)}: ${counted(count, plot.subject.item)}`),
      hoverinfo: "text",
      marker: { color: colour("accent", 0.2), line: { color: colour("accent", 0.5), width: 0.7 } },
    },
    { x: along(-extent, extent), y: along(-extent, extent).map(curve), hoverinfo: "skip", line: { color: colour("accent"), width: 2.2, shape: "spline" } },
  ];
  // Beside one item, room goes to the values that occur, and lines that did not flag it would only mislead.
  const hasLines = spotlight === null || bell.is_own;
  const range = hasLines ? [-extent, extent] : [Math.min(-3, ...bars.left) - 0.2, Math.max(3, ...bars.right) + 0.2];
  const tallest = lift(Math.max(normal(0), ...bars.height));
  const layout = {
    hovermode: "x",
    xaxis: { ...ticked(bell.ticks), tickangle: 0, tickfont: { size: 11 }, title: { text: escape(cut(bell.feature)) }, range, fixedrange: true, showgrid: false, ticks: "outside", tickcolor: colour("edge"), showline: true, showspikes: false },
    yaxis: { visible: false, range: [-0.025 * tallest, 1.12 * tallest], fixedrange: true },
  };

  function valueAt(position) {
    const value = Math.abs(position) > extent ? NaN : interpolate(ruler.positions, ruler.values, position);
    if (position < 0 && bell.least === 0 && !(value >= 0)) return "below 0";
    if (Number.isNaN(value)) return "past every value";
    if (!bell.is_whole) return short(value);
    return position > 0 ? `${short(Math.ceil(value))} or more` : `${short(Math.floor(value))} or less`;
  }

  function paint(threshold) {
    const [box, reach] = [plot.scales(), interpolate(bell.scores, bell.reach, threshold)];
    const onCurve = (x) => [box.x(x), box.y(curve(x))];
    for (const side of hasLines ? [-1, 1] : []) {
      const tail = along(side * reach, side * Math.max(extent, reach)).map(onCurve);
      plot.path([[tail[0][0], box.y(0)], ...tail], { fill: colour("bad", 0.35) });
      plot.path(tail, { stroke: colour("bad"), width: 2.2 });
      plot.line(box, box.x(side * reach), side, valueAt(side * reach));
    }
    plot.frame.dataset.reach = reach.toFixed(3);
    if (spotlight !== null) return pinpoint(box, onCurve);
    plot.flagged(marks, threshold, (i) => onCurve(marks.x[i]), (i) => [valued(bell.feature, marks.values[0][i])]);
  }

  function pinpoint(box, onCurve) {
    const known = ruler.values.map((value, i) => value ?? Math.sign(ruler.positions[i]) * Number.MAX_VALUE);
    const [x, y] = onCurve(0.995 * interpolate(known, ruler.positions, spotlight));
    const head = Math.max(y - 44, box.top + 36);
    plot.path([[x, y], [x, head]], { stroke: colour("text") });
    plot.disc([x, y], 5, { fill: colour("text"), stroke: colour("surface"), width: 2 });
    const [text, isRight] = [`this ${plot.subject.item}: ${short(spotlight)}`, x > box.right - 140];
    Object.assign(plot.pen, { fillStyle: colour("text"), textAlign: isRight ? "right" : "left" }).fillText(text, x + (isRight ? -6 : 6), head + 8);
  }

  const items = plural(plot.subject.item);
  plot.tell({
    whose: bell.is_own
      ? `The lines are the detector's threshold with the other features at their means: all ${items} past them are flagged.`
      : `Curve and lines are a Gaussian fitted to this feature alone, at the same threshold. Red dots are the ${items} that the detector flags.`,
    squeeze: `Past ${bell.knee}σ the axis is squeezed.`,
  });
  return { traces, layout, paint };
}
