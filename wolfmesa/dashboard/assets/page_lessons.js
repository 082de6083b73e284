import { button, h, put } from "./dom.js";
import { markLegend, seedMark } from "./live.js";

function trialChart({ presets, seeds, cutoff }, app) {
  const at = (share) => `left:${100 * share}%`, percent = (share) => `${Math.round(100 * share)}%`;
  const row = ({ label, tally, query, marks }) => [
    h(".preset", {}, h("b", {}, label), button(".quiet", "Watch it", () => app.open(query))),
    h(".lane", {}, h("i.cutoff", { style: at(cutoff) }), marks.map((mark, i) =>
      seedMark(mark, () => app.open(`${query}&seed=${mark.seed}`),
        `${at(mark.reached)};top:${18 + 64 * i / (seeds - 1)}%`))),
    h("b.tally", {}, tally),
  ];
  const ruler = (...labels) => h(".ruler", {}, labels);
  return h(".trial", { style: `grid-template-rows:auto repeat(${presets.length},1fr) auto` },
    h("span"), ruler(h("span.needs", { style: at(cutoff) }, `collapse needs ${percent(cutoff)}`)),
    h("span.note", {}, "collapse"), presets.map(row),
    h("span"), ruler([0, 0.25, 0.5, 0.75, 1].map((x) => h("span", { style: at(x) }, percent(x)))));
}

export function lessonsPage(app) {
  const contents = h("nav.contents"), text = h("section.card.lesson"), chart = h(".holder");
  return {
    node: h("main.lessons", {}, contents, text, h("section.card.evidence", {},
      h("h2", {}, "Share of accounts reached, a mark for each seed"), chart, markLegend())),
    parts: {
      lesson({ titles, number, question, predictions, guess, answer, explanation }) {
        put(contents, titles.map((title, i) => button("", [h("span.badge", {}, i + 1), title],
          () => app.change({ lesson: i + 1 }), { "aria-pressed": String(i + 1 === number) })));
        const prediction = (words, i) => button(i + 1 === answer ? ".prediction.right" : ".prediction",
          words, () => app.change({ guess: i + 1 }), { "aria-pressed": String(i + 1 === guess) });
        const verdict = guess === answer ? "You were right" : "Not so";
        put(text, h("p.question", {}, question),
          h("h3", {}, guess ? "Your prediction" : "Make a prediction, and the societies run"),
          predictions.map(prediction),
          guess && h("h3.verdict", {}, answer ? verdict : "Running…"),
          explanation.map((paragraph) => h("p.explanation", {}, paragraph)));
      },
      trial: (trial) => put(chart, trialChart(trial, app)),
    },
  };
}
