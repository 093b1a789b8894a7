// The hill of two features' density, with the threshold's ring: in three dimensions, or from above.
import { cut, ticked, valued } from "./bell.js";
import { colour, escape } from "./draw.js";
import { between, interpolate, plural } from "./figures.js";
import { cameraOf, paintAxis } from "./scene.js";

const ANGLES = between(0, 2 * Math.PI, 97);
const heightAt = (radius) => Math.exp((-radius * radius) / 2);
export const canShowDepth = () => Boolean(document.createElement("canvas").getContext("webgl"));

function shapeOf({ correlation }) {
  const narrow = Math.sqrt(1 - correlation ** 2);
  return {
    ring: (radius) => ANGLES.map((angle) => [radius * Math.cos(angle), radius * (correlation * Math.cos(angle) + narrow * Math.sin(angle))]),
    height: (x, y) => heightAt(Math.hypot(x, (y - correlation * x) / narrow)),
  };
}

export function hillFigure(plot, hill, { flat }) {
  const { marks, features, extent } = hill;
  const axes = features.map((name, i) => ({ ...ticked(hill.ticks[i]), title: { text: escape(cut(name, 40)) }, range: [-extent, extent] }));
  const view = (flat ? fromAbove : inDepth)(plot, hill, axes);
  const details = (i) => features.map((name, which) => valued(name, marks.values[which][i]));
  const items = plural(plot.subject.item);
  plot.tell({
    whose: hill.is_own
      ? `The ring is the detector's threshold with the other features at their means: all ${items} outside it are flagged.`
      : `Hill and ring are a Gaussian fitted to these two features, at the same threshold. Red dots are the ${items} that the detector flags.`,
    squeeze: `Off the blue ground, past ${hill.knee}σ, distances are squeezed.${flat ? "" : " Drag to turn."}`,
  });

  function paint(threshold) {
    const reach = interpolate(hill.scores, hill.reach, threshold);
    const place = view.paintRing(reach);
    plot.flagged(marks, threshold, (i) => place(marks.x[i], marks.y[i]), details);
    plot.frame.dataset.reach = reach.toFixed(3);
  }
  return { ...view, paint };
}

function fromAbove(plot, hill, axes) {
  const { ring } = shapeOf(hill);
  const level = (radius) => ({ x: ring(radius).map(([x]) => x), y: ring(radius).map(([, y]) => y), fill: "toself", fillcolor: colour("accent", 0.09), mode: "none" });
  const ordinary = { ...hill.ordinary, mode: "markers", marker: { size: 3, color: colour("text", 0.35) } };
  const [xaxis, yaxis] = axes.map((axis) => ({ ...axis, fixedrange: true, showgrid: false, showline: true, ticks: "outside", tickcolor: colour("edge"), constrain: "domain" }));
  return {
    traces: [...[hill.knee, 3, 2.5, 2, 1.5, 1, 0.5].map(level), ordinary],
    layout: { xaxis, yaxis, hovermode: false },
    paintRing(reach) {
      const { x, y, left, right, top, bottom } = plot.scales();
      const place = (across, up) => [x(across), y(up)];
      const inside = ring(reach).map((point) => place(...point));
      plot.path([[right, top], [right, bottom], [left, bottom], [left, top], [right, top], ...inside], { fill: colour("bad", 0.08) });
      plot.path(inside, { stroke: colour("bad"), width: 2 });
      return place;
    },
  };
}

function inDepth(plot, hill, axes) {
  const { ring, height } = shapeOf(hill);
  const radii = between(0, hill.knee, 36);
  const mesh = radii.map(ring);
  const sights = between(0.3, hill.extent + 3, 30);
  const still = { highlight: false };
  const surface = {
    type: "surface",
    x: mesh.map((points) => points.map(([x]) => x)),
    y: mesh.map((points) => points.map(([, y]) => y)),
    z: radii.map((radius) => ANGLES.map(() => heightAt(radius))),
    colorscale: [[0, colour("accent-wash")], [0.12, colour("slope")], [1, colour("accent")]],
    showscale: false,
    lighting: { ambient: 0.82, diffuse: 0.3, specular: 0.02 },
    contours: { x: still, y: still, z: { ...still, show: true, start: 0.1, end: 1, size: 0.1, color: colour("accent-wash"), width: 1 } },
  };
  const { x, y } = hill.ordinary;
  const ordinary = { type: "scatter3d", mode: "markers", x, y, z: x.map((across, i) => height(across, y[i]) + 0.01), marker: { size: 1.2, color: colour("muted") } };
  const bare = { title: { text: "" }, showticklabels: false, showgrid: false };
  const scene = {
    xaxis: { ...bare, range: axes[0].range },
    yaxis: { ...bare, range: axes[1].range },
    zaxis: { ...bare, range: [-0.01, 1.03], showbackground: true, backgroundcolor: colour("page") },
    aspectmode: "manual",
    aspectratio: { x: 2, y: 2, z: 0.95 },
    camera: { eye: { x: 0.42, y: -2.35, z: 0.85 }, center: { x: 0.08, y: 0, z: -0.45 } },
    dragmode: "turntable",
    hovermode: false,
  };
  return {
    traces: [surface, ordinary],
    layout: { scene, uirevision: "kept", margin: { l: 0, r: 0, t: 0, b: 0 } },
    config: { scrollZoom: false },
    paintRing(reach) {
      const camera = cameraOf(plot);
      const { project, toEye } = camera;
      const level = heightAt(reach);
      axes.forEach((axis, which) => paintAxis(plot, camera, which, axis, cut(hill.features[which], 24)));
      const isHidden = (x, y) => {
        const own = height(x, y) + 0.02;
        return sights.some((far) => height(x + far * toEye[0], y + far * toEye[1]) > own + far * toEye[2]);
      };
      const points = ring(reach);
      points.slice(1).forEach((point, i) => {
        const ends = [points[i], point].map(([x, y]) => project(x, y, level));
        plot.path(ends, { stroke: colour("bad", isHidden(...point) ? 0.25 : 1), width: 2.2 });
      });
      return (x, y) => Object.assign(project(x, y, height(x, y)), { isHidden: () => isHidden(x, y) });
    },
  };
}
