// Plots along the score's scale: its histogram, and the cases that each threshold opens.
import { colour } from "./draw.js";
import { atStep, between, counted, leading, plural, rounded, short } from "./figures.js";

function scoreAxis({ isCalibrated }, range) {
  const tickvals = between(0, 12, 13);
  const ticks = isCalibrated ? { tickvals, ticktext: tickvals.map((score) => short(10 ** score)) } : {};
  return { ...ticks, range, fixedrange: true, showgrid: false, showline: true, ticks: "outside", tickcolor: colour("edge"), showspikes: false, title: { text: isCalibrated ? "as strange as 1 in …" : "score" } };
}

function countAxis(text, least, most) {
  const tickvals = between(-4, 9, 14).flatMap((power) => (most / least < 200 ? [1, 3] : [1]).map((digit) => digit * 10 ** power));
  return { type: "log", title: { text }, range: [least, most].map(Math.log10), tickvals, ticktext: tickvals.map(short), ticklabelstandoff: 4, fixedrange: true };
}

export function histogramFigure(plot, { histogram, marks }, highest) {
  const { edges, counts, by_chance } = histogram;
  const { item, rarity, isCalibrated } = plot.subject;
  const x = counts.map((_, i) => (edges[i] + edges[i + 1]) / 2);
  const hovertext = counts.map((count, i) => `${counted(count, item)} from ${rarity(edges[i])}`);
  const bars = { type: "bar", x, y: counts, width: edges[1], hovertext, hoverinfo: "text", marker: { color: colour("accent", 0.3), line: { color: colour("accent", 0.55), width: 0.6 } } };
  const chance = { x, y: by_chance, mode: "lines", visible: isCalibrated, hoverinfo: "skip", line: { color: colour("muted"), width: 1.5, dash: "dot" } };
  const xaxis = scoreAxis(plot.subject, [0, Math.max(edges.at(-1), highest) + 0.15]);
  return {
    traces: [bars, chance],
    layout: { hovermode: "x", xaxis, yaxis: countAxis(plural(item), 0.4, 3 * Math.max(...counts)) },
    paint(threshold) {
      const box = plot.scales();
      plot.line(box, box.x(threshold), 1, rarity(threshold));
      plot.flagged(marks, threshold, (i) => [box.x(Math.min(marks.score[i], edges.at(-1))), box.bottom - 7]);
    },
  };
}

// `incidents` are the confirmed ones that are caught now, each with the highest threshold that still catches it.
export function casesFigure(plot, { steps, cases, days }, { lowest, highest, saved }, incidents) {
  const shown = leading(steps, (step) => step <= highest);
  const rates = cases.map((count) => count / (days ?? 1));
  const unit = days ? "cases a day" : "cases";
  const curve = { x: steps.slice(0, shown), y: rates.slice(0, shown), mode: "lines", hoverinfo: "skip", fill: "tozeroy", fillcolor: colour("accent", 0.1), line: { color: colour("accent"), width: 2, shape: "vh" } };
  const yaxis = countAxis(unit, 0.5 / (days ?? 1), 3 * Math.max(...rates, 1));
  return {
    traces: [curve],
    layout: { hovermode: false, xaxis: scoreAxis(plot.subject, [lowest, highest + 0.1]), yaxis },
    paint(threshold) {
      const [box, rate] = [plot.scales(), atStep(steps, rates, threshold) ?? 0];
      plot.path([[box.x(saved), box.top], [box.x(saved), box.bottom]], { stroke: colour("muted"), width: 1, dash: [3, 3] });
      plot.line(box, box.x(threshold), 1, `${rounded(rate)} ${unit}`);
      if (rate) plot.disc([box.x(threshold), box.y(rate)], 4.5, { fill: colour("accent"), stroke: colour("surface"), width: 2 });
      for (const { name, url, score } of incidents) {
        const [at, isLost] = [[box.x(Math.min(score, highest)), box.bottom - 8], score < threshold];
        plot.disc(at, 4.5, { fill: colour(isLost ? "surface" : "bad"), stroke: colour("bad"), width: 1.5 });
        plot.pointer.targets.push({ at, radius: 4, link: () => url, lines: () => [name, isLost ? "would be missed" : "caught"] });
      }
    },
  };
}
