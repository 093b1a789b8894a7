// Painting over one of plotly's three-dimensional scenes.
import { colour } from "./draw.js";

const followed = new WeakSet();
const times = (matrix, vector) => [0, 1, 2, 3].map((row) => vector.reduce((sum, value, column) => sum + matrix[4 * column + row] * value, 0));

// Plotly has no public way from a point in a scene to a pixel, nor an event for each frame that it renders.
export function cameraOf(plot) {
  const { width, height, scene } = plot.drawing._fullLayout;
  const { glplot, dataScale } = scene._scene;
  if (!followed.has(glplot)) {
    const render = glplot.onrender;
    followed.add(Object.assign(glplot, { onrender: () => (render(), plot.move()) }));
  }
  const { model, view, projection } = glplot.cameraParams;
  const eye = dataScale.map((scale, axis) => view[4 * axis + 2] / model[5 * axis] / scale);
  return {
    toEye: eye.map((part) => part / Math.hypot(eye[0], eye[1])),
    project(...point) {
      const [x, y, , depth] = times(projection, times(view, times(model, [...point.map((value, axis) => value * dataScale[axis]), 1])));
      return [(width * (1 + x / depth)) / 2, (height * (1 - y / depth)) / 2];
    },
  };
}

// The floor's x (0) or y (1) axis, along the edge nearer the eye. Plotly's own would slant the words and leave them escaped.
export function paintAxis(plot, { project, toEye }, which, { tickvals, ticktext, range: [, extent] }, name) {
  const side = extent * (Math.sign(toEye[1 - which]) || 1);
  const at = (along, out = 1) => (which ? project(side * out, along, 0) : project(along, side * out, 0));
  const [middle, outer] = [at(0), at(0, 1.1)];
  const isBeside = Math.abs(outer[0] - middle[0]) > 1.5 * Math.abs(outer[1] - middle[1]);
  const [right, down] = isBeside ? [Math.sign(outer[0] - middle[0]), 0] : [0, 1];
  const write = (text, [x, y], gap) => plot.pen.fillText(text, x + gap * right, y + gap * down);
  plot.pen.save();
  plot.path([at(-extent), at(extent)], { stroke: colour("edge"), width: 1 });
  Object.assign(plot.pen, { font: plot.pen.font.replace("600", "400"), fillStyle: colour("muted"), textBaseline: "middle", textAlign: ["right", "center", "left"][right + 1] });
  let last = [Infinity, Infinity];
  tickvals.forEach((position, i) => {
    const [x, y] = at(position);
    if (Math.abs(x - last[0]) < 36 && Math.abs(y - last[1]) < 12) return;
    plot.path([at(position, 0.97), (last = [x, y])], { stroke: colour("edge"), width: 1 });
    write(ticktext[i], last, isBeside ? 8 : 12);
  });
  write(name, middle, isBeside ? 48 : 34);
  plot.pen.restore();
}
