"""The widgets that need a script in the browser. Each only shows its traits."""

import json
from typing import Any

import ipyvue
import traitlets

from wolfmesa.dashboard.replay import ASSETS


def as_json(value: Any) -> str:
    """As text, which Vue would otherwise copy and watch number by number."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _read(*names: str) -> str:
    return "\n".join((ASSETS / name).read_text("utf-8") for name in names)


def _vue(markup: str, options: str, *scripts: str) -> Any:
    script = f"{_read(*scripts)}\nmodule.exports = {{{options}}};"
    return _text(f"<template>{markup}</template>\n<script>{script}</script>")


def _text(default: str = "") -> Any:
    return traitlets.Unicode(default).tag(sync=True)


class NetworkCanvas(ipyvue.VueTemplate):  # type: ignore[misc]
    template = _vue(
        '<div class="drawing"></div>',
        """
        mounted() {
          const view = networkView(this.$el, (account) => this.pick([account]));
          for (const part of ["places", "links", "day"]) {
            const show = (text) => view.show({ [part]: JSON.parse(text) });
            this.$watch(part, show, { immediate: true });
          }
        }""",
        "dom.js",
        "network.js",
    )
    places, links, day = _text(), _text(), _text()
    picked = traitlets.Callable()

    def vue_pick(self, accounts: list[int | None]) -> None:
        self.picked(accounts[0])


class ChartGrid(ipyvue.VueTemplate):  # type: ignore[misc]
    template = _vue(
        '<div class="drawing"></div>',
        """
        mounted() {
          const show = chartGrid(this.$el);
          this.$watch("charts", (text) => show(JSON.parse(text)), { immediate: true });
        }""",
        "dom.js",
        "chart.js",
    )
    charts = _text()


class FocusedHeading(ipyvue.VueTemplate):  # type: ignore[misc]
    """It takes the keyboard's focus as it appears or changes, and gives it back as it goes."""

    template = _vue(
        '<h2 tabindex="-1">{{ text }}</h2>',
        """
        mounted() {
          this.before = document.activeElement;
          const focus = () => requestAnimationFrame(() => this.$el.focus()); // Once it is shown.
          this.$watch("text", focus, { immediate: true });
        },
        destroyed() { if (document.activeElement === document.body) this.before.focus(); }""",
    )
    text = _text()


class Copyable(ipyvue.VueTemplate):  # type: ignore[misc]
    template = _vue(
        """<section class="copyable">
          <header><h3>{{ heading }}</h3><button class="quiet" @click="copy">Copy</button></header>
          <pre ref="text">{{ text }}</pre>
        </section>""",
        """
        methods: { copy() {
          getSelection().selectAllChildren(this.$refs.text);
          document.execCommand("copy"); // Its successor is closed to a class on plain HTTP.
        } }""",
    )
    heading, text = _text(), _text()


class Styles(ipyvue.VueTemplate):  # type: ignore[misc]
    """However many of these there are, the page gets the stylesheets once."""

    template = _text(
        "<template><span hidden></span></template>\n"
        f'<style id="wolfmesa">{_read("base.css", "pages.css", "solara.css")}</style>'
    )
