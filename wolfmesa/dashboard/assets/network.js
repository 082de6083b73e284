// The network on three canvases, so that a day redraws no links and a message in flight no dots.
import { h, legendKeys, onResize, put } from "./dom.js";

const FLIGHT_MS = 600, WIDEST = 1.9;

export function networkView(onPick) {
  const layers = [h("canvas"), h("canvas"), h("canvas")], legend = h(".legend");
  const [linkPen, dotPen, flightPen] = layers.map((canvas) => canvas.getContext("2d"));
  const node = h(".network", { role: "img", "aria-label": "The network of accounts" }, layers);
  let seating, dots, chosen, xs, ys, radii, unit, flight, width = 0, height = 0;

  function arrange() {
    [width, height] = [node.clientWidth, node.clientHeight];
    if (!seating || width < 30 || height < 30) return (xs = null);
    for (const canvas of layers) {
      [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
      canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    }
    const { positions, degrees } = seating, count = degrees.length;
    const rx = Math.min(width, WIDEST * height) / 2 - 10;
    const ry = Math.min(height, WIDEST * width) / 2 - 10;
    const mean = degrees.reduce((sum, degree) => sum + degree, 0) / count || 1;
    unit = Math.min(0.31 * Math.sqrt(Math.PI * rx * ry / count), 9);
    xs = Float32Array.from(degrees, (_, i) => width / 2 + rx * positions[2 * i]);
    ys = Float32Array.from(degrees, (_, i) => height / 2 + ry * positions[2 * i + 1]);
    radii = Float32Array.from(degrees, (degree) => unit * Math.max(0.8, (degree / mean) ** 0.3));
    strokePairs(linkPen, seating.links, "#64748b", 1, Math.min(0.35, 280 / seating.links.length));
  }

  // One stroke a line: a single path of thousands of crossing lines is far slower to fill.
  function strokePairs(pen, pairs, colour, thickness, alpha) {
    Object.assign(pen, { strokeStyle: colour, lineWidth: thickness, globalAlpha: alpha });
    for (let i = 0; i < pairs.length; i += 2) {
      pen.beginPath();
      pen.moveTo(xs[pairs[i]], ys[pairs[i]]);
      pen.lineTo(xs[pairs[i + 1]], ys[pairs[i + 1]]);
      pen.stroke();
    }
    pen.globalAlpha = 1;
  }

  function disc(pen, x, y, r) {
    if (r < 1.4) return pen.fillRect(x - r, y - r, 2 * r, 2 * r); // Alike at this size, and quicker.
    pen.beginPath();
    pen.arc(x, y, r, 0, 2 * Math.PI);
    pen.fill();
  }

  function diamond(pen, x, y, size) {
    const r = 1.7 * size + 1.2;
    pen.beginPath();
    for (const [dx, dy] of [[0, -r], [r, 0], [0, r], [-r, 0]]) pen.lineTo(x + dx, y + dy);
    pen.closePath();
    pen.fill();
    pen.stroke();
  }

  function drawDots() {
    if (!xs || dots?.group.length !== xs.length) return;
    dotPen.clearRect(0, 0, width, height);
    strokePairs(dotPen, dots.relayed, dots.message.colour, 1, 0.2);
    strokePairs(dotPen, dots.sent, dots.message.colour, unit > 2.5 ? 1.6 : 1, 0.6);
    Object.assign(dotPen, { strokeStyle: "#fff", lineWidth: Math.min(1.2, unit / 3) });
    dots.groups.forEach(({ colour, shape }, group) => {
      const draw = shape === "diamond" ? diamond : disc;
      dotPen.fillStyle = colour;
      for (let i = 0; i < xs.length; i++) {
        if (dots.group[i] === group) draw(dotPen, xs[i], ys[i], radii[i]);
      }
    });
    if (!(chosen?.account < xs.length)) return;
    const { account, neighbours } = chosen;
    strokePairs(dotPen, [...neighbours].flatMap((other) => [account, other]), "#16202e", 1.5, 0.8);
    dotPen.lineWidth = 3;
    dotPen.beginPath();
    dotPen.arc(xs[account], ys[account], 1.7 * radii[account] + 6, 0, 2 * Math.PI);
    dotPen.stroke();
  }

  /** First hops take the first half of the flight, and their relays the second. */
  function fly(start) {
    flightPen.clearRect(0, 0, width, height);
    const time = 2 * (performance.now() - start) / FLIGHT_MS;
    if (time >= 2 || !xs) return;
    const pairs = time < 1 ? dots.sent : dots.relayed, t = time % 1;
    flightPen.fillStyle = dots.message.colour;
    for (let i = 0; i < pairs.length; i += 2) {
      const [a, b] = [pairs[i], pairs[i + 1]];
      const r = Math.max(1.5, unit * (time < 1 ? 0.9 : 0.6));
      disc(flightPen, xs[a] + t * (xs[b] - xs[a]), ys[a] + t * (ys[b] - ys[a]), r);
    }
    flight = requestAnimationFrame(() => fly(start));
  }

  function accountAt({ offsetX, offsetY }) {
    let nearest = "", least = (3 * unit + 8) ** 2;
    xs?.forEach((x, i) => {
      const distance = (x - offsetX) ** 2 + (ys[i] - offsetY) ** 2;
      if (distance < least) [nearest, least] = [i, distance];
    });
    return nearest;
  }

  node.onclick = (event) => onPick(accountAt(event));
  onResize(node, () => {
    if (node.clientWidth === width && node.clientHeight === height) return;
    arrange();
    drawDots();
  });
  return {
    node,
    legend,
    seat(next) {
      seating = next;
      arrange();
      drawDots();
    },
    paint(next) {
      const moving = next.day !== dots?.day && !matchMedia("(prefers-reduced-motion)").matches;
      dots = next;
      put(legend, legendKeys([...dots.groups.filter((group) => !group.hidden), dots.message]));
      node.dataset.note = dots.thinned ? "a sample of lines" : "";
      drawDots();
      cancelAnimationFrame(flight);
      fly(moving && dots.sent.length ? performance.now() : -Infinity);
    },
    choose(agent) {
      if (!agent && !chosen) return;
      chosen = agent;
      drawDots();
    },
  };
}
