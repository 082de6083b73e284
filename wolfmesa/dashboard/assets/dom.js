// Building elements. Text only ever goes in as text nodes, never as markup.

function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return put(node, children);
}

/** `h("p.note", {title}, "text")` */
function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  return fill(node, attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

function legendKeys(entries) {
  return entries.map(({ label, colour, shape, count }) =>
    h("span.key", {}, h(`i.${shape}`, { style: `color:${colour}` }), label,
      count != null && h("b", {}, count.toLocaleString("en"))));
}

/** Gives a function that asks for `draw` before the next frame, however often it is called. */
function drawnOn(node, draw) {
  let asked;
  new ResizeObserver(draw).observe(node);
  return () => {
    cancelAnimationFrame(asked);
    asked = requestAnimationFrame(draw);
  };
}
