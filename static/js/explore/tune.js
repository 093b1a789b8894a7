// The Tune page: what moving the threshold would do to the queue, to the verdicts and to confirmed incidents.
import { atStep, counted, flaggedAmong, leading, percent, whole } from "../plots/figures.js";
import { casesFigure } from "../plots/scores.js";
import { bellPanel, plotIn } from "./panels.js";
import { Slider } from "./slider.js";

const MOST_LISTED = 8;
const slider = new Slider(document.getElementById("threshold"));
const { subject, saved } = slider;
const byId = (id) => document.getElementById(id);
const made = (tag, properties) => Object.assign(document.createElement(tag), properties);

// `entry(one)` gives the link's text, its address and a note.
function list(id, all, entry, count = all.length) {
  const rows = all.slice(0, MOST_LISTED).map((one) => {
    const [row, [textContent, href, note]] = [made("li"), entry(one)];
    row.append(made("a", { textContent, href, title: textContent }), made("span", { textContent: note, className: "muted" }));
    return row;
  });
  const more = count > MOST_LISTED ? [made("li", { textContent: `and ${whole(count - MOST_LISTED)} more`, className: "muted" })] : [];
  byId(id).replaceChildren(...rows, ...more);
}

function followQueue({ marks, items }) {
  const seen = new Set();
  const peaks = [...marks.entity.keys()].filter((i) => marks.entity[i] === null || (!seen.has(marks.entity[i]) && seen.add(marks.entity[i])));
  const noun = seen.size ? subject.entity : subject.item;
  slider.watch((score) => {
    const [first, last] = [Math.max(score, saved), Math.min(score, saved)].map((at) => flaggedAmong(marks, at));
    const moved = peaks.filter((i) => first <= i && (i < last || score === saved));
    const atLeast = last === marks.score.length && last < items ? "At least " : "";
    const change = `${atLeast}${counted(moved.length, noun)} would ${score < saved ? "enter" : "leave"} the queue.`;
    byId("change").textContent = score === saved ? "Next to enter the queue, if you lower the threshold:" : change;
    list("moved", moved, (i) => [subject.who(marks, i), subject.link(marks, i), subject.rarity(marks.score[i])], score === saved ? 0 : moved.length);
  });
}

function followVerdicts({ verdicts: { steps, malicious, expected }, incidents }) {
  const share = (part, all) => (all ? `${percent(part / all)} (${whole(part)} of ${whole(all)})` : "–");
  slider.watch((score) => {
    const [caught, mistaken] = [malicious, expected].map((counts) => atStep(steps, counts, score) ?? 0);
    const lost = leading(incidents.scores, (level) => level < score);
    byId("precision").textContent = share(caught, caught + mistaken);
    byId("recall").textContent = share(caught, malicious[0]);
    byId("losses").className = lost ? "notice error" : "muted";
    if (lost) byId("losses").textContent = `${counted(lost, "confirmed incident")} would be lost.`;
    else byId("losses").textContent = incidents.scores.length ? "No confirmed incident would be lost." : "No confirmed incident is caught now. Judge a case malicious, and it is replayed here.";
    list("lost", incidents.named.slice(0, lost), (incident) => [incident.name, incident.url, subject.rarity(incident.score)], lost);
  });
}

const judged = subject.fetch("judged");
const plot = plotIn(byId("cases"), slider);
plot.show(Promise.all([slider.ladder, judged, slider.ready]), ([ladder, { incidents }]) => casesFigure(plot, ladder, slider, incidents.named));
slider.ladder.then(followQueue);
judged.then(followVerdicts);
if (byId("bell")) bellPanel(byId("bell"), slider);
