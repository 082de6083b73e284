// Controls, as Python describes them.
import { button, h, put } from "./dom.js";

function field(first, app) {
  let spec = first, typing = false;
  const commit = async (text) => {
    typing = false;
    await app.change({ [spec.name]: text });
    show(spec); // A refused value gives way to the one in force.
  };
  const named = { name: spec.name, "aria-label": spec.label };
  const input = spec.choices.length ? h("select", named)
    : h("input", { ...named, type: spec.switch ? "checkbox" : "text", autocomplete: "off" });
  input.oninput = () => (typing = true);
  input.onchange = () => commit(spec.switch ? String(input.checked) : input.value);
  const slider = spec.stops.length > 0 && h("input", {
    type: "range", max: spec.stops.length - 1, "aria-label": `${spec.label} slider`,
    oninput: () => (input.value = spec.stops[slider.value]),
    onchange: () => commit(input.value),
  });
  const note = h("p.note"), problem = h("p.problem", { role: "alert" });
  const node = h(".field", { "data-name": spec.name, title: spec.help },
    h("label", {}, h("span", {}, spec.label), input), slider, note, problem);

  function show(next) {
    spec = next;
    node.hidden = Boolean(spec.hidden);
    node.classList.toggle("inert", Boolean(spec.inert));
    node.classList.toggle("changed", Boolean(spec.changed));
    note.textContent = spec.inert ? `No effect here: ${spec.inert}.` : "";
    if (spec.choices.length) {
      const listed = spec.choices.some(([value]) => value === spec.value);
      const choices = listed ? spec.choices : [...spec.choices, [spec.value, spec.value]];
      if (input.length !== choices.length) {
        put(input, choices.map(([value, label]) => h("option", { value }, label)));
      }
    }
    if (spec.switch) input.checked = spec.value === "true";
    else if (!typing) input.value = spec.value;
    if (slider) slider.value = spec.stops.findLastIndex((stop) => stop <= Number(spec.value));
  }
  return { node, show };
}

/** Fields are built once and then updated, so that focus and open folds survive. */
export function form(node, app, arrange = (fields) => fields.map(([, each]) => each)) {
  let fields = new Map(), shape = "";
  return (specs) => {
    const identity = (spec) => `${spec.name} ${spec.help}`, names = specs.map(identity).join();
    if (names !== shape) {
      shape = names;
      fields = new Map(specs.map((spec) =>
        [identity(spec), fields.get(identity(spec)) ?? field(spec, app)]));
      put(node, arrange(specs.map((spec) => [spec.fold, fields.get(identity(spec)).node])));
    }
    for (const spec of specs) fields.get(identity(spec)).show(spec);
  };
}

export function settingsForm(node, app) {
  return form(node, app, (fields) => {
    const within = (name) => fields.filter(([fold]) => fold === name).map(([, each]) => each);
    const fold = (name, contents = within(name)) =>
      h("details", {}, h("summary", {}, name), contents);
    const advanced = new Set(fields.map(([name]) => name));
    advanced.delete("");
    advanced.delete("Role mix");
    return [
      within(""),
      fold("Role mix"),
      fold("Advanced", [...advanced].map((name) => fold(name))),
      button(".quiet", "Restore defaults", () => app.ask("restore_defaults")),
    ];
  });
}

/** Puts each problem beside its control, and returns those that have none in sight. */
export function placeProblems(root, problems) {
  const homeless = new Map(Object.entries(problems));
  for (const node of root.querySelectorAll(".field")) {
    const text = !node.closest("[hidden]") && homeless.get(node.dataset.name);
    const place = node.querySelector(".problem"), isNew = text && place.textContent !== text;
    place.textContent = text || "";
    if (text) homeless.delete(node.dataset.name);
    if (!isNew) continue;
    for (let fold = node; (fold = fold.parentElement.closest("details")); ) fold.open = true;
    node.scrollIntoView({ block: "nearest" });
  }
  return [...homeless.values()];
}
