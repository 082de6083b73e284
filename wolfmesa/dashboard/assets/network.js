// The network on three canvases, so that a day redraws no links and a message in flight no dots.
// What it shows is described in picture.py.

const FLIGHT_MS = 600, WIDEST = 1.9;

function networkView(root, onPick) {
  const layers = [h("canvas"), h("canvas"), h("canvas")], legend = h(".legend"), note = h("p.note");
  const [linkPen, dotPen, flightPen] = layers.map((canvas) => canvas.getContext("2d"));
  const node = h(".network", { role: "img", "aria-label": "The network of accounts" }, layers);
  const parts = {};
  let drawn = {}, xs, ys, radii, unit, flight, width, height;
  put(root, node, legend, note);

  function arrange() {
    for (const canvas of layers) {
      [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
      canvas.getContext("2d").scale(devicePixelRatio, devicePixelRatio);
    }
    const { x, y, degrees } = parts.places, count = degrees.length;
    const rx = Math.min(width, WIDEST * height) / 2 - 10;
    const ry = Math.min(height, WIDEST * width) / 2 - 10;
    const mean = degrees.reduce((sum, degree) => sum + degree, 0) / count || 1;
    unit = Math.min(0.31 * Math.sqrt(Math.PI * rx * ry / count), 9);
    xs = x.map((thousandths) => width / 2 + rx * thousandths / 1000);
    ys = y.map((thousandths) => height / 2 + ry * thousandths / 1000);
    radii = degrees.map((degree) => unit * Math.max(0.8, (degree / mean) ** 0.3));
    strokePairs(linkPen, parts.links, "#64748b", 1, Math.min(0.35, 280 / parts.links.length));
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

  function ring(account, gap, colour, thickness) {
    Object.assign(dotPen, { strokeStyle: colour, lineWidth: thickness });
    dotPen.beginPath();
    dotPen.arc(xs[account], ys[account], radii[account] + gap, 0, 2 * Math.PI);
    dotPen.stroke();
  }

  function drawDots({ sent, relayed, colour, groups, group, chosen, ringColour }) {
    dotPen.clearRect(0, 0, width, height);
    strokePairs(dotPen, relayed, colour, 1, 0.2);
    strokePairs(dotPen, sent, colour, unit > 2.5 ? 1.6 : 1, 0.6);
    Object.assign(dotPen, { strokeStyle: "#fff", lineWidth: Math.min(1.2, unit / 3) });
    groups.forEach(({ colour, shape }, rank) => {
      const draw = shape === "diamond" ? diamond : disc;
      dotPen.fillStyle = colour;
      for (let i = -1; (i = group.indexOf(rank, i + 1)) >= 0; ) draw(dotPen, xs[i], ys[i], radii[i]);
    });
    const { ringed } = parts.places, few = ringed.length < xs.length / 10;
    for (const account of ringed) ring(account, few ? 5 : 1, ringColour, few ? 2.5 : 1);
    if (!chosen) return;
    const { account, neighbours } = chosen;
    const own = neighbours.flatMap((other) => [account, other]);
    strokePairs(dotPen, own, "#16202e", 1.5, Math.min(0.8, 40 / neighbours.length));
    ring(account, 9, "#16202e", 3);
  }

  /** First hops take the first half of the flight, and their relays the second. */
  function fly(start) {
    flightPen.clearRect(0, 0, width, height);
    const time = 2 * (performance.now() - start) / FLIGHT_MS;
    if (time >= 2) return;
    const pairs = time < 1 ? drawn.day.sent : drawn.day.relayed, t = time % 1;
    flightPen.fillStyle = drawn.day.colour;
    for (let i = 0; i < pairs.length; i += 2) {
      const [a, b] = [pairs[i], pairs[i + 1]];
      const r = Math.max(1.5, unit * (time < 1 ? 0.9 : 0.6));
      disc(flightPen, xs[a] + t * (xs[b] - xs[a]), ys[a] + t * (ys[b] - ys[a]), r);
    }
    flight = requestAnimationFrame(() => fly(start));
  }

  const draw = drawnOn(node, () => {
    const { places, links, day } = parts, size = `${node.clientWidth} ${node.clientHeight}`;
    [width, height] = [node.clientWidth, node.clientHeight];
    if (!day || width < 30 || height < 30) return;
    const moved = places !== drawn.places || links !== drawn.links || size !== drawn.size;
    if (!moved && day === drawn.day) return;
    const newDay = day.day !== drawn.day?.day && !matchMedia("(prefers-reduced-motion)").matches;
    drawn = { ...parts, size };
    if (moved) arrange();
    drawDots(day);
    cancelAnimationFrame(flight);
    fly(newDay && day.sent.length ? performance.now() : -Infinity);
  });

  function accountAt({ offsetX, offsetY }) {
    let nearest = null, least = (3 * unit + 8) ** 2;
    xs?.forEach((x, i) => {
      const distance = (x - offsetX) ** 2 + (ys[i] - offsetY) ** 2;
      if (distance < least) [nearest, least] = [i, distance];
    });
    return nearest;
  }

  node.onclick = (event) => onPick(accountAt(event));
  node.onmousemove = (event) => (node.title = parts.places?.names?.[accountAt(event)] ?? "");
  return {
    /** Any of `places`, `links` and `day`. */
    show(changes) {
      Object.assign(parts, changes);
      if (changes.day) {
        put(legend, legendKeys(parts.day.legend));
        note.textContent = parts.day.note;
        node.dataset.note = parts.day.thinned ? "a sample of lines" : "";
      }
      draw();
    },
  };
}
