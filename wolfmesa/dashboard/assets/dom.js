// Building elements. Text only ever goes in as text nodes, never as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return put(node, children);
}

export function put(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

/** `h("p.note", {title}, "text")` */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  return fill(node, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function button(selector, label, onclick, attributes = {}) {
  return h(`button${selector}`, { type: "button", onclick, ...attributes }, label);
}

export function legendKeys(entries) {
  return entries.map(({ label, colour, shape, count }) =>
    h("span.key", {}, h(`i.${shape}`, { style: `color:${colour}` }), label,
      count != null && h("b", {}, count.toLocaleString("en"))));
}

export function tableRow(cells, tag = "td") {
  return h("tr", {}, cells.map((cell) => h(tag, {}, cell)));
}

export function onResize(node, redraw) {
  new ResizeObserver(() => node.isConnected && redraw()).observe(node);
}
