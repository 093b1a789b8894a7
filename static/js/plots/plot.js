// A plot in two layers. Plotly draws what stands still, once; a canvas on top draws what the slider moves.
import { colour, draw, loadPlotly } from "./draw.js";
import { flaggedAmong, whole } from "./figures.js";
import { Pointer } from "./pointer.js";
import { subjectOf } from "./subject.js";

const MARGIN = { l: 12, r: 12, t: 8, b: 46 };
const PILE = 5; // pixels within which marks are drawn as one

export class Plot {
  // `frame` is the markup of explore/plot.html.
  constructor(frame) {
    this.frame = frame;
    this.subject = subjectOf(frame);
    [this.drawing, this.canvas, this.status] = [".drawing", "canvas.overlay", ".status"].map((part) => frame.querySelector(part));
    this.pen = this.canvas.getContext("2d");
    this.pointer = new Pointer(frame);
    this.turn = 0;
    loadPlotly().catch((error) => this.fail(error));
  }

  // `figure(data)` gives the traces, the layout and `paint(threshold)`. Resolves to the data, or to null if it is not shown.
  async show(fetching, figure) {
    const turn = ++this.turn;
    this.frame.setAttribute("aria-busy", true);
    try {
      const data = await fetching;
      if (turn !== this.turn) return null;
      const { traces, layout, config, paint } = figure(data);
      this.paint = null;
      await draw(this.drawing, traces, { dragmode: false, ...layout, margin: { ...MARGIN, ...layout.margin } }, config);
      if (turn !== this.turn) return null;
      this.drawing.removeAllListeners("plotly_afterplot");
      this.drawing.on("plotly_afterplot", () => this.move());
      [this.paint, this.status.textContent] = [paint, ""];
      this.move();
      this.frame.setAttribute("aria-busy", false);
      return data;
    } catch (error) {
      if (turn === this.turn) this.fail(error);
      return null;
    }
  }

  fail(error) {
    [this.paint, this.status.textContent] = [null, error.message];
    this.frame.setAttribute("aria-busy", false);
  }

  move(threshold = this.threshold) {
    this.threshold = threshold;
    if (!this.paint) return;
    const { width, height } = this.drawing._fullLayout;
    const size = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (size[0] !== this.canvas.width || size[1] !== this.canvas.height) [this.canvas.width, this.canvas.height] = size;
    this.pen.reset();
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = `600 12px ${this.drawing._fullLayout.font.family}`;
    this.pointer.targets = [];
    this.paint(threshold);
  }

  // From data to pixels, and the edges of a flat plot, to which all later painting is clipped.
  scales() {
    const { xaxis, yaxis } = this.drawing._fullLayout;
    const [left, top, width, height] = [xaxis._offset, yaxis._offset, xaxis._length, yaxis._length];
    this.pen.rect(left, top, width, height + 6);
    this.pen.clip();
    const [x, y] = [xaxis, yaxis].map((axis) => (value) => axis._offset + axis.c2p(value));
    return { x, y, left, top, right: left + width, bottom: top + height };
  }

  path(points, { stroke, fill, width = 1.5, dash = [] }) {
    const pen = this.pen;
    pen.beginPath();
    for (const point of points) pen.lineTo(...point);
    this.#ink(stroke, fill, width, dash);
  }

  disc([x, y], radius, { stroke, fill, width = 1, dash = [] }) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.#ink(stroke, fill, width, dash);
  }

  #ink(stroke, fill, lineWidth, dash) {
    const pen = Object.assign(this.pen, { lineWidth, lineJoin: "round" });
    pen.setLineDash(dash);
    if (fill) Object.assign(pen, { fillStyle: fill }).fill();
    if (stroke) Object.assign(pen, { strokeStyle: stroke }).stroke();
  }

  // A threshold's line, with the side that it flags shaded. `side` is 1 for the right and -1 for the left.
  line({ left, right, top, bottom }, at, side, text, shade = "bad") {
    const [x, edge] = [Math.min(Math.max(at, left + 1), right - 1), side > 0 ? right : left];
    this.path([[x, top], [edge, top], [edge, bottom], [x, bottom]], { fill: colour(shade, 0.08) });
    if (x === at) this.path([[x, top], [x, bottom]], { stroke: colour(shade) });
    const toward = Math.abs(edge - x) > this.pen.measureText(text).width + 10 ? side : -side;
    Object.assign(this.pen, { fillStyle: colour(shade), textAlign: toward > 0 ? "left" : "right" });
    this.pen.fillText(text, x + 6 * toward, top + 15);
  }

  // The marks that a threshold flags. `place(i)` gives pixels, which may know that they are `isHidden`;
  // `details(i)` more lines for the tooltip.
  flagged(marks, threshold, place, details = () => []) {
    const [piles, count] = [new Map(), flaggedAmong(marks, threshold)];
    for (let i = 0; i < count; i++) {
      const at = place(i);
      const cell = Math.round(at[0] / PILE) * 1e5 + Math.round(at[1] / PILE);
      piles.has(cell) ? piles.get(cell).more++ : piles.set(cell, { i, at, more: 0 });
    }
    const [seen, hidden] = [1, 0.35].map((opacity) => ({ fill: `${colour("bad", 0.85 * opacity)}`, stroke: `${colour("surface", opacity)}` }));
    for (const { i, at, more } of piles.values()) {
      const radius = 3.5 + Math.min(Math.log10(1 + more) * 1.5, 3);
      this.disc(at, radius, at.isHidden?.() ? hidden : seen);
      this.opens(at, radius, marks, i, () => [...details(i), more && `and ${whole(more)} more here`]);
    }
    this.frame.dataset.flagged = count;
  }

  opens(at, radius, marks, i, details) {
    const { who, when, rarity, link } = this.subject;
    const lines = () => [who(marks, i), when(marks, i), rarity(marks.score[i]), ...details()];
    this.pointer.targets.push({ at, radius, lines, link: () => link(marks, i) });
  }

  // Writes the parts of the plot's card that are marked `data-tell`.
  tell(texts) {
    for (const [name, text] of Object.entries(texts)) {
      const part = this.frame.closest(".card")?.querySelector(`[data-tell="${name}"]`);
      if (part && part.textContent !== text) part.textContent = text;
    }
  }
}
