import { chartGrid } from "./chart.js";
import { button, h, legendKeys, put, tableRow } from "./dom.js";
import { form } from "./form.js";

export function boundaryPage(app) {
  const fields = h(".fields"), status = h("p.status"), grid = h(".charts"), legend = h(".legend");
  const table = h("table"), bar = h("progress", { "aria-label": "Progress" }), count = h("output");
  const run = button(".primary", "Run", () => app.ask("sweep"));
  const cancel = button("", "Cancel", () => app.ask("cancel"));
  const draw = chartGrid(grid), sizes = h("section.card.sizes", {}, table);
  const headings = ["Size N", "Critical share, % [95% interval]", "Critical count [95% interval]"];
  return {
    node: h("main.boundary", {}, status,
      h("section.card.sweep", {}, fields, h(".transport", {}, run, cancel, bar, count)),
      h("section.card.readouts", {}, grid, legend), sizes),
    parts: {
      sweep: form(fields, app),
      progress({ state, share, text }) {
        run.hidden = cancel.hidden = bar.hidden = state === "saved";
        run.disabled = state !== "ready";
        cancel.disabled = state !== "running";
        bar.value = share;
        count.textContent = text;
      },
      findings({ text, charts, legend: keys, rows }) {
        status.textContent = text;
        sizes.hidden = !rows.length;
        put(legend, legendKeys(keys));
        put(table, tableRow(headings, "th"), rows.map((row) => tableRow(row)));
        draw(charts);
      },
    },
  };
}
