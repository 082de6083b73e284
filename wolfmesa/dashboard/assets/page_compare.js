import { button, h, put, tableRow } from "./dom.js";
import { form } from "./form.js";
import { colourSwitch, dailyCharts, societyViews, transport } from "./live.js";

const SUGGESTIONS = {
  "A defence, and what it costs": { vary: "defence", to: "repetition_detector" },
  "Wolves on the hubs": { vary: "placement", to: "hubs" },
  "Twice the reach": { vary: "mean_degree" },
  "Another kind of network": { vary: "graph" },
};

export function comparePage(app) {
  const sides = [0, 1].map((side) => societyViews(app, side, () => {}));
  const clock = transport(app), colour = colourSwitch(app), charts = dailyCharts();
  const difference = h(".fields"), ledger = h("table"), titles = sides.map(() => h("h2"));
  const cards = sides.map(({ network, status, seeds }, side) =>
    h("section.card.map", {}, titles[side], status, network.node, network.legend, seeds));
  const suggestions = h(".suggestions", {}, h("h3", {}, "Also try"),
    Object.entries(SUGGESTIONS).map(([label, entries]) =>
      button(".quiet", label, () => app.change(entries))));
  return {
    node: h("main.compare", {}, h("header", {}, difference, colour.node), cards,
      h("section.card.ledger", {}, ledger, suggestions, sides[0].seedKey),
      charts.node, h("footer.card", {}, clock.node)),
    parts: {
      clock: clock.show, colour: colour.show, difference: form(difference, app),
      titles: (part) => part.forEach(([name, title, colour], side) =>
        put(titles[side], h("span.badge", { style: `background:${colour}` }, name), title)),
      ledger(sections) {
        suggestions.hidden = sections.length > 1; // A defence's accounts take their room.
        put(ledger, sections.map(([heading, rows], i) => [
          i ? h("tr", {}, h("th", { colspan: 3 }, heading)) : tableRow([heading, "A", "B"], "th"),
          rows.map((row) => tableRow(row)),
        ]));
      },
      charts: charts.show, ...sides[0].parts, ...sides[1].parts,
    },
  };
}
