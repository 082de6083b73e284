"""The dashboard, drawn by Solara with no browser, and used as a visitor would use it."""

import html
import io
import json
import re
import time
from unittest import mock

import ipyvuetify
import pandas as pd
import solara
from solara.components.file_download import FileDownloadWidget

import wolfmesa
from wolfmesa.dashboard import session
from wolfmesa.dashboard.components.scripts import ChartGrid, Copyable, NetworkCanvas


def within(widget):
    yield widget
    for child in getattr(widget, "children", ()):
        if not isinstance(child, str):
            yield from within(child)


def text_in(widget):
    if isinstance(widget, str):
        return widget
    parts = [getattr(widget, "text", None), *map(text_in, getattr(widget, "children", ()))]
    return " ".join(part for part in parts if part and isinstance(part, str))


class Visitor:
    def __init__(self, query="", **start_up):
        build = session.Session

        def keep(*arguments):
            self.session = build(*arguments)
            return self.session

        with mock.patch.object(session, "Session", keep):
            page = wolfmesa.Dashboard(query, **start_up)
            self.root, self.drawing = solara.render(page, handle_error=False)

    def close(self):
        self.drawing.close()

    @property
    def view(self):
        return self.session.state.view

    @property
    def problems(self):
        return self.session.state.problems

    def widgets(self, kind):
        return [each for each in within(self.root) if isinstance(each, kind)]

    def marked(self, name):
        """Elements of a class."""
        return [each for each in self.widgets(ipyvuetify.Html) if name in each.class_.split()]

    def texts(self, name):
        return list(map(text_in, self.marked(name)))

    def text(self, name):
        return " | ".join(self.texts(name))

    def at_rest(self):
        """Another thread may be drawing, and then draws this one's changes too."""
        return not (self.drawing._is_rendering or self.drawing._rerender_needed)

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not (self.at_rest() and condition() and self.at_rest()):
            assert time.monotonic() < deadline, text_in(self.root)[:2000]
            time.sleep(0.02)

    def sees(self, name, pattern):
        self.until(lambda: re.search(pattern, self.text(name)))

    def press(self, label, rank=0):
        buttons = (each for each in self.widgets(ipyvuetify.Html) if each.tag == "button")
        [each for each in buttons if text_in(each).endswith(label)][rank].click()
        self.until(self.at_rest)

    def field(self, name):
        [field] = (each for each in self.marked("field") if each.attributes["data-name"] == name)
        return field

    def value(self, name):
        return self.field(name).children[1].v_model

    def change(self, **entries):
        for name, value in entries.items():
            self.session.change(name, value)
        self.until(self.at_rest)

    def tables(self):
        markup = "".join(getattr(each, "unsafe_innerHTML", "") or "" for each in within(self.root))
        rows = re.findall("<tr>(.*?)</tr>", markup)
        return [
            [html.unescape(c).strip() for c in re.findall("<td>(.*?)</td>", r)]
            for r in rows
            if "<td>" in r
        ]

    def canvas(self, part="day", rank=0):
        return json.loads(getattr(self.widgets(NetworkCanvas)[rank], part))

    def charts(self):
        return {
            each["title"]: each for each in json.loads(self.widgets(ChartGrid)[0].charts)["charts"]
        }

    def download(self, suffix):
        def link():
            [found] = (w for w in self.widgets(FileDownloadWidget) if w.filename.endswith(suffix))
            return found

        link().request_download = True
        self.until(lambda: link().bytes)
        content, link().request_download = link().bytes, False
        self.until(lambda: not link().bytes)
        return content.decode()

    def csv(self):
        return pd.read_csv(io.StringIO(self.download(".csv")))

    def recipes(self):
        self.press("Reproduce")
        self.until(lambda: self.widgets(Copyable))
        ways = {each.heading: each.text for each in self.widgets(Copyable)}
        self.press("Close")
        self.until(lambda: not self.widgets(Copyable))
        return ways
