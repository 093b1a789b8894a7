// The cluster map: ordinary items as density, clusters as discs, flagged and judged items as points.
import { colour } from "./draw.js";
import { counted, plural, whole } from "./figures.js";

const VERDICT_COLOURS = { malicious: "bad", expected: "good" };

export function mapFigure(plot, map, labelled) {
  const { clusters, marks } = map;
  const largest = Math.max(...clusters.size);
  const radii = clusters.size.map((size) => 4.5 + 20 * Math.sqrt(size / largest));
  const shades = [[0, colour("muted", 0)], [1, colour("muted", 0.5)]];
  const [xaxis, yaxis] = map.ranges.map((range) => ({ range, visible: false }));

  function paint(threshold) {
    const { x, y } = plot.scales();
    const styles = {
      dense: { fill: `${colour("accent", 0.13)}`, stroke: `${colour("accent", 0.65)}` },
      sparse: { stroke: `${colour("warn", 0.9)}`, dash: [3, 2] },
    };
    radii.forEach((radius, i) => {
      const kind = (clusters.score ? clusters.score[i] < threshold : clusters.dense[i]) ? "dense" : "sparse";
      const at = [x(clusters.x[i]), y(clusters.y[i])];
      const typical = clusters.typical[i].length ? clusters.typical[i] : ["Nothing sets it apart."];
      const lines = () => [`A ${kind} cluster of ${clusters.score ? "" : "about "}${counted(clusters.size[i], plot.subject.item)}`, ...typical];
      plot.disc(at, radius, styles[kind]);
      plot.pointer.targets.push({ at, radius, lines });
    });
    labelled.verdict.forEach((verdict, i) => {
      const [across, up] = [x(labelled.x[i]), y(labelled.y[i])];
      const corners = [[0, -7], [7, 0], [0, 7], [-7, 0], [0, -7]].map(([right, down]) => [across + right, up + down]);
      plot.path(corners, { stroke: colour(VERDICT_COLOURS[verdict] ?? "muted") });
      plot.opens([across, up], 3, labelled, i, () => [`judged ${verdict}`]);
    });
    plot.flagged(marks, threshold, (i) => [x(marks.x[i]), y(marks.y[i])]);
  }

  const drawn = radii.length < clusters.count ? `${whole(radii.length)} of ` : "";
  plot.tell({
    whose: clusters.score
      ? `${drawn}${counted(clusters.count, "cluster")}, the detector's own. One is sparse while the threshold flags all its members.`
      : `${drawn}${counted(clusters.count, "cluster")}, made for this map from a sample of ${plural(plot.subject.item)}. The largest, which hold nine in ten, count as dense.`,
  });
  return {
    traces: [{ type: "heatmap", ...map.density, colorscale: shades, zmin: 0, zsmooth: "best", showscale: false, hoverinfo: "skip" }],
    layout: { xaxis, yaxis, dragmode: "zoom", hovermode: false, margin: { l: 0, r: 0, t: 0, b: 0 } },
    paint,
  };
}
