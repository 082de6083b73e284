// What the Society and Compare pages share.
import { chartGrid } from "./chart.js";
import { button, h, legendKeys, put } from "./dom.js";
import { networkView } from "./network.js";

const DAY_MS = 650;

/** Play asks for a day only once the last is drawn, so a slow society is never outrun. */
export function transport(app) {
  let clock = { day: -1, last: 0 }, playing = null;
  const ended = () => clock.day >= clock.last;
  const play = button(".primary.play", "Play", () => (playing ? pause() : start()));
  const step = button(".step", "Step", () => (pause(), app.ask("step")));
  const reset = button(".reset", "Reset", () => (pause(), app.ask("reset")));
  const day = h("output.day"), speed = h("select", { "aria-label": "Speed" },
    [0.5, 1, 2, 4].map((value) => h("option", { value, selected: value === 1 }, `${value}×`)));
  const slider = h("input", {
    type: "range", min: -1, "aria-label": "Day",
    async oninput() {
      pause();
      await app.change({ day: slider.value }, "day");
    },
    onchange: () => app.ask("poll").then(() => (slider.value = clock.day)),
  });

  function pause() {
    playing = null;
    play.textContent = "Play";
  }

  async function start() {
    const turn = (playing = {});
    play.textContent = "Pause";
    if (ended()) await app.change({ day: "" });
    while (playing === turn && node.isConnected) {
      const rest = new Promise((resolve) => setTimeout(resolve, DAY_MS / speed.value));
      const { clock: moved } = await app.ask("step");
      if (playing === turn && (ended() || !moved)) return pause();
      await rest;
    }
  }

  const node = h(".transport", {}, play, step, reset, speed, slider, day);
  function show(next) {
    clock = next;
    slider.max = clock.last;
    if (!slider.matches(":active")) slider.value = clock.day;
    step.disabled = ended();
    day.textContent = clock.day < 0 ? "Before day 0" : `Day ${clock.day} of ${clock.last}`;
  }
  return { node, show };
}

export function colourSwitch(app) {
  const modes = ["reach", "role", "stance"];
  const buttons = modes.map((colour) => button("", colour, () => app.change({ colour })));
  return {
    node: h(".switch", { role: "group", "aria-label": "Colour by" }, buttons),
    show: (mode) => buttons.forEach((each, i) => (each.ariaPressed = String(modes[i] === mode))),
  };
}

export function seedMark({ seed, state, about }, onclick, style) {
  const title = `Seed ${seed}: ${about ?? (state === "current" ? "on show" : "running")}`;
  return button(`.mark.${state}`, "", onclick, { title, "aria-label": title, style });
}

export function markLegend(states = { collapsed: "collapsed", held: "held" }) {
  return h(".legend", {}, Object.entries(states).map(([state, label]) =>
    h("span.key", {}, h(`i.mark.${state}`), label)));
}

/** One society's sentence, network and other seeds, with the parts that draw them. */
export function societyViews(app, side, onPick) {
  const network = networkView(onPick), status = h("p.status", { "aria-live": "polite" });
  const tally = h("b.tally"), marks = h(".marks");
  const seedKey = markLegend({ collapsed: "collapsed", held: "held", current: "on show" });
  const parts = {
    [`seating${side}`]: network.seat,
    [`dots${side}`]: network.paint,
    [`status${side}`]({ state, text }) {
      status.dataset.state = state;
      status.textContent = text;
    },
    [`seeds${side}`](seeds) {
      tally.textContent = seeds.text;
      seedKey.hidden = !seeds.marks.length;
      put(marks, seeds.marks.map((mark) => seedMark(mark, () => app.change({ seed: mark.seed }))));
    },
  };
  return { network, status, seeds: h(".seeds", {}, tally, marks), seedKey, parts };
}

export function dailyCharts() {
  const grid = h(".charts"), legend = h(".legend"), draw = chartGrid(grid);
  return {
    node: h("section.card.readouts", {}, grid, legend),
    show(part) {
      put(legend, legendKeys(part.legend));
      draw(part.charts);
    },
  };
}
