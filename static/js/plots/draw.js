// Plotly in the page's colours, fetched when the first plot needs it.

const CONFIG = { displayModeBar: false, responsive: true, showSendToCloud: false, showTips: false, doubleClick: "reset" };
const shades = new Map();
const figures = new Map();
let loading;

function shade(name) {
  if (!shades.has(name)) {
    const digits = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim().slice(1);
    const full = digits.length === 3 ? digits.replace(/./g, "$&$&") : digits;
    shades.set(name, full.match(/../g).map((pair) => parseInt(pair, 16)));
  }
  return shades.get(name);
}

// One of the style sheets' colours. It becomes text only when it is used, so it follows the theme.
export function colour(name, opacity = 1) {
  const text = () => `rgba(${shade(name)},${opacity})`;
  return { toString: text, toJSON: text };
}

// Plotly reads labels as markup and as templates: every value from a log goes through this.
export const escape = (text) => String(text).replace(/[&<>%]/g, (letter) => `&#${letter.charCodeAt(0)};`);

export function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    const src = new URL("../../plotly/plotly.min.js", import.meta.url);
    const onerror = () => reject(new Error("The plotting library could not be fetched."));
    document.head.append(Object.assign(document.createElement("script"), { src, onerror, onload: () => resolve(window.Plotly) }));
  });
  return loading;
}

function template() {
  const [line, muted, clear] = [colour("line"), colour("muted"), colour("surface", 0)];
  const axis = { gridcolor: colour("line", 0.6), linecolor: colour("edge"), zeroline: false, automargin: true, title: { font: { size: 12 }, standoff: 8 } };
  const wall = { gridcolor: line, zeroline: false, showbackground: false, showspikes: false, tickfont: { size: 11 }, title: { font: { size: 12 } } };
  return {
    layout: {
      font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: muted },
      paper_bgcolor: clear,
      plot_bgcolor: clear,
      colorway: ["accent", "bad", "good", "warn", "muted"].map((name) => colour(name)),
      margin: { l: 48, r: 12, t: 12, b: 40 },
      showlegend: false,
      hoverlabel: { bgcolor: colour("surface"), bordercolor: colour("edge"), font: { color: colour("text") }, align: "left" },
      xaxis: axis,
      yaxis: axis,
      scene: { xaxis: wall, yaxis: wall, zaxis: wall },
    },
  };
}

// Resolves to the element, which then has plotly's `.on`. Give the element a height in a style sheet or in `layout`.
export async function draw(element, traces, layout = {}, config = {}) {
  figures.set(element, [traces, layout, config]);
  const Plotly = await loadPlotly();
  const figure = JSON.parse(JSON.stringify({ data: traces, layout: { template: template(), ...layout } }));
  return Plotly.react(element, { ...figure, config: { ...CONFIG, ...config } });
}

document.addEventListener("theme-changed", () => {
  shades.clear();
  for (const [element, figure] of figures) element.isConnected ? draw(element, ...figure) : figures.delete(element);
});
