// Detectors side by side: their ROC, and their precision against recall.
import { colour, draw } from "../plots/draw.js";

const results = JSON.parse(document.getElementById("results").textContent).filter((result) => !result.problem);
const DASHES = ["solid", "dash", "dot"];
const axis = (text) => ({ title: { text }, range: [-0.01, 1.02], tickformat: ".0%", hoverformat: ".1%", fixedrange: true });

function curves(name, xaxis, yaxis) {
  const traces = results.map(({ detector, [name]: [x, y] }, i) => ({ x, y, name: detector, mode: "lines", line: { color: colour(`detector-${detector}`), width: 2, dash: DASHES[i % 3] } }));
  draw(document.getElementById(name), traces, { xaxis, yaxis, showlegend: true, legend: { orientation: "h", y: 1.12 }, hoverlabel: { namelength: -1 } });
}

// An analyst can afford few false alarms, so that end of the axis gets the room.
const rates = [0.001, 0.01, 0.02, 0.1, 0.5, 1];
curves("roc", { ...axis("false alarms"), type: "log", range: [-3.05, 0.02], tickvals: rates, ticktext: rates.map((rate) => `${100 * rate}%`) }, axis("detection rate"));
curves("precision_recall", axis("recall"), axis("precision"));
