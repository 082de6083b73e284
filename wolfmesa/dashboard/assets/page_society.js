import { button, h, put } from "./dom.js";
import { colourSwitch, dailyCharts, societyViews, transport } from "./live.js";

function agentPanel(agent, pick) {
  const line = ({ label, value, text, agent: other }) => h("li", {},
    other === null ? h("span", {}, label) : button(".quiet", label, () => pick(other)),
    h("b", {}, value), text && h("pre", {}, text));
  return [
    h("header", {}, h("h2", {}, agent.title), button(".close", "Close", () => pick(""))),
    h("p.about", {}, agent.about),
    agent.sections.map(([heading, lines]) => [
      h("h3", {}, heading),
      lines.length ? h("ul", {}, lines.map(line)) : h("p.note", {}, "Nothing."),
    ]),
  ];
}

export function societyPage(app) {
  const pick = (agent) => app.change({ agent });
  const { network, status, seeds, seedKey, parts } = societyViews(app, 0, pick);
  const clock = transport(app), colour = colourSwitch(app), charts = dailyCharts();
  seeds.append(seedKey);
  const panel = h("aside.agent-panel", { hidden: true });
  const heading = h("header", {}, colour.node, h("span.note", {}, "Click an agent"));
  return {
    panel,
    node: h("main.society", {}, status,
      h("section.card.map", {}, heading, network.node, network.legend), charts.node,
      h("footer.card", {}, clock.node, seeds)),
    parts: {
      clock: clock.show, colour: colour.show, charts: charts.show, ...parts,
      agent(agent) {
        panel.hidden = !agent;
        put(panel, agent && agentPanel(agent, pick));
        network.choose(agent);
      },
    },
  };
}
