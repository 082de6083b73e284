// The frame around the pages: tabs, settings, the address, and what can be taken away.
// STYLES is the stylesheets' text, which widget.py defines as it joins these modules.
import { button, h, put } from "./dom.js";
import { placeProblems, settingsForm } from "./form.js";
import { connect } from "./link.js";
import { boundaryPage } from "./page_boundary.js";
import { comparePage } from "./page_compare.js";
import { lessonsPage } from "./page_lessons.js";
import { societyPage } from "./page_society.js";

const POLL_MS = 300;
const PAGES = {
  society: societyPage, compare: comparePage, boundary: boundaryPage, lessons: lessonsPage,
};

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000);
}

function copyable(heading, text) {
  const code = h("pre", {}, text), copy = button(".quiet", "Copy", async () => {
    getSelection().selectAllChildren(code); // The clipboard is closed to plain HTTP from afar.
    await navigator.clipboard?.writeText(text).then(() => (copy.textContent = "Copied"), () => {});
  });
  return [h("header", {}, h("h3", {}, heading), copy), code];
}

function reproduce(dialog, { recipes, query }, wholePage) {
  put(dialog,
    h("header", {}, h("h2", {}, "Reproduce this view"), button("", "Close", () => dialog.close())),
    wholePage ? copyable("Address", location.href)
      : copyable("In a notebook", `wolfmesa.Dashboard(${JSON.stringify(query)})`),
    copyable("Command line", recipes.map(([command]) => command).join("\n")),
    copyable("Python", ["import wolfmesa", ...recipes.map(([, python]) => python)].join("\n")),
  ).showModal();
}

function render({ model, el }) {
  const wholePage = model.get("whole_page"), known = {};
  const link = connect(model, show);
  const app = {
    ask: link.ask,
    change: (entries, topic) => link.ask("change", entries, topic),
    open: (query) => link.ask("open", query),
  };
  const tabs = Object.keys(PAGES).map((page) =>
    button("", page, () => app.change({ page }), { "data-page": page }));
  const dialog = h("dialog"), banner = h(".banner", { role: "alert" }), body = h(".body");
  const settings = h("aside.settings"), showSettings = settingsForm(settings, app);
  const saveCsv = () =>
    app.ask("csv").then(({ csv }) => csv && download(`wolfmesa-${known.page}.csv`, csv));
  const shell = h(".shell", {},
    h("header.bar", {}, h("h1", {}, h("i.diamond"), "wolfmesa"), h("nav", {}, tabs),
      button(".outline", "Download CSV", saveCsv),
      button(".outline", "Reproduce", () => reproduce(dialog, known, wholePage))),
    banner, body, dialog);
  let page, poll, address;

  function showAddress(newPage) {
    const url = location.pathname + (known.query && `?${known.query}`);
    const write = (method) => history[method](null, "", url);
    clearTimeout(address);
    if (newPage && known.query !== location.search.slice(1)) write("pushState");
    else address = setTimeout(write, 100, "replaceState"); // Browsers ration these.
  }

  function show(parts) {
    const first = !page;
    Object.assign(known, parts);
    if (parts.page) {
      page = PAGES[parts.page](app);
      put(body, page.panel, settings, page.node);
      for (const tab of tabs) tab.ariaPressed = String(tab.dataset.page === parts.page);
    }
    const fresh = parts.page ? known : parts;
    if ("controls" in fresh) settings.hidden = !known.controls;
    if (fresh.controls) showSettings(known.controls);
    for (const [name, draw] of Object.entries(page?.parts ?? {})) {
      if (name in fresh) draw(known[name]);
    }
    if ("problems" in fresh || "controls" in fresh) {
      put(banner, placeProblems(body, known.problems).map((text) => h("p", {}, text)));
    }
    if (wholePage && "query" in parts) showAddress(parts.page && !first);
    clearTimeout(poll);
    if (known.busy) poll = setTimeout(app.ask, POLL_MS, "poll");
  }

  // A shadow root keeps Solara's and Jupyter's styles out, and ours in.
  const host = h("div", { class: wholePage && "whole-page", "data-lm-suppress-shortcuts": "true" });
  put(host.attachShadow({ mode: "open" }), h("style", {}, STYLES), shell);
  el.append(host);
  const follow = () => app.open(location.search);
  if (wholePage) addEventListener("popstate", follow);
  wholePage ? follow() : app.ask("poll");
  return () => {
    clearTimeout(poll);
    removeEventListener("popstate", follow);
    link.close();
  };
}

export default { render };
