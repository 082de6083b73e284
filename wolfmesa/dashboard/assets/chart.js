// Line charts in SVG, from the descriptions in charts.py.

const FORMATS = {}; // Making one takes longer than drawing a chart.

function ticksOf(low, high, room, { log, whole }) {
  const ticks = [];
  if (log) {
    const decades = Math.log10(high / low);
    const digits = decades > 3 ? [1] : decades > 0.9 ? [1, 2, 5] : [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8];
    for (let power = Math.floor(Math.log10(low)); 10 ** power <= high; power++) {
      ticks.push(...digits.map((digit) => digit * 10 ** power));
    }
    return ticks.filter((tick) => low <= tick && tick <= high);
  }
  const rough = Math.max((high - low) / Math.max(room, 2), whole ? 1 : 0);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((digit) => digit * unit >= rough * 0.999);
  for (let n = Math.ceil(low / step); n * step <= high * 1.0001; n++) ticks.push(n * step + 0);
  return ticks;
}

function scaleOf(axis, values, from, to) {
  const known = values.filter((value) => Number.isFinite(value) && (!axis.log || value > 0));
  if (!known.length) known.push(...(axis.empty ?? [0]));
  const [least, most] = [Math.min(...known), Math.max(...known)];
  const low = axis.low ?? least / 1.2;
  const high = axis.high ?? (Math.max(most * (axis.log ? 1.2 : 1.05), axis.least ?? 0) || 1);
  const warp = axis.log ? Math.log : (value) => value;
  const place = (value) => from + (to - from) *
    (warp(Math.max(value, low)) - warp(low)) / (warp(high) - warp(low));
  return Object.assign(place, { low, high });
}

function figure(value, { percent }) {
  const shown = percent ? 100 * value : value;
  const notation = Math.abs(shown) >= 1e4 ? "compact" : "standard";
  const text = (FORMATS[notation] ??= new Intl.NumberFormat("en", { notation, maximumSignificantDigits: 6 }))
    .format(shown);
  return percent ? `${text}%` : text;
}

function markerAt(shape, x, y, r, fill) {
  const corners = {
    square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
    diamond: [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
    triangle: [[0, -1.3], [1.2, 0.9], [-1.2, 0.9]],
  }[shape];
  if (!corners) return svg("circle", { cx: x, cy: y, r, fill });
  return svg("polygon", { points: corners.map(([a, b]) => [x + a * r, y + b * r]).join(" "), fill });
}

function drawSeries(series, x, y, em) {
  const points = (values) => Array.from(values, (value, i) => [x(series.x[i]), y(value)]);
  const { colour, shape, band, bars, marker } = series, line = points(series.y);
  const radius = em * (shape === "none" ? 0.45 : 0.28);
  return [
    band && svg("polygon", {
      points: [...points(band[0]), ...points(band[1]).reverse()].join(" "),
      fill: colour, opacity: 0.07,
    }),
    bars && bars[0][0] !== null && svg("polyline", {
      class: "trace", points: bars.flatMap(points).join(" "), stroke: colour,
    }),
    shape !== "none" && svg("polyline", {
      class: `trace ${shape}`, points: line.join(" "), stroke: colour,
    }),
    (marker ? line : series.texts ? line.slice(-1) : [])
      .map((point) => markerAt(marker, ...point, radius, colour)),
  ];
}

function drawChart(spec, width, height, em) {
  const levels = spec.levels ?? [], top = 0.5 * em, right = width - 0.7 * em;
  const inline = spec.x.whole; // A day axis is named in its corner, which saves a line.
  const bottom = height - (inline ? 1.3 : 2.7) * em, left = 2.7 * em;
  const all = (pick) => spec.series.flatMap((series) => pick(series).flatMap((each) => [...each]));
  const x = scaleOf(spec.x, all((series) => [series.x]), left, right);
  const y = scaleOf(spec.y, all((series) => [series.y, ...(series.bars ?? [])]), bottom, top);
  const across = (at, look) => svg("line", { x1: left, x2: right, y1: y(at), y2: y(at), ...look });
  const text = (words, x, y, anchor) => svg("text", { x, y, "text-anchor": anchor }, words);
  return [
    (spec.bands ?? []).map(([from, to, fill]) => svg("rect", {
      x: x(from), width: x(to) - x(from), y: top, height: bottom - top, fill, opacity: 0.15,
    })),
    ticksOf(y.low, y.high, Math.min((bottom - top) / (1.5 * em), 6), spec.y).map((tick) => [
      across(tick, { class: "grid" }),
      text(figure(tick, spec.y), left - 0.4 * em, y(tick) + 0.3 * em, "end"),
    ]),
    ticksOf(x.low, x.high, (right - left) / (3 * em), spec.x)
      .map((tick) => text(figure(tick, spec.x), x(tick), bottom + 1.1 * em, "middle")),
    inline ? text(spec.x.label, left - 0.6 * em, bottom + 1.1 * em, "end")
      : text(spec.x.label, (left + right) / 2, height - 0.3 * em, "middle"),
    across(y.low, { class: "axis" }),
    levels.map(([level, stroke]) => across(level, { class: "level", stroke })),
    spec.series.map((series) => drawSeries(series, x, y, em)),
  ];
}

function chart() {
  const heading = h("figcaption"), drawing = svg("svg", { role: "img" });
  const plot = h(".plot", {}, drawing);
  let spec;
  const draw = drawnOn(plot, () => {
    const em = parseFloat(getComputedStyle(plot).fontSize), { clientWidth, clientHeight } = plot;
    if (clientHeight > 3 * em) put(drawing, drawChart(spec, clientWidth, clientHeight, em));
  });
  function show(next, days) {
    const sofar = (series) => ({ ...series, x: series.x.slice(0, days), y: series.y.slice(0, days) });
    spec = { ...next, series: next.series.map(sofar) };
    const latest = spec.series.filter(({ texts, y }) => texts && y.length).map(
      ({ texts, y, colour }) => h("b", { style: `color:${colour}` }, texts[y.length - 1]));
    put(heading, h("span", {}, spec.title), latest);
    drawing.setAttribute("aria-label", spec.title);
    draw();
  }
  return { node: h("figure", {}, heading, plot), show };
}

/** Gives a function that shows charts and their legend: all of their days, or the first so many. */
function chartGrid(root) {
  const shown = [], grid = h(".charts"), keys = h(".legend");
  put(root, grid, keys);
  return ({ charts, legend }, days) => {
    while (shown.length < charts.length) grid.append(shown[shown.push(chart()) - 1].node);
    shown.splice(charts.length).forEach(({ node }) => node.remove());
    charts.forEach((spec, i) => shown[i].show(spec, days));
    put(keys, legendKeys(legend));
  };
}
