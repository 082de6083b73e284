"""The dashboard in real Chromium. Any console error or outside request fails the test."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright
from talking_society import REPLY, SPEAKER

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

HERE = Path(__file__).parent
QUIET = (
    "--disable-background-networking --disable-component-update --disable-sync --disable-quic "
    "--no-first-run --disable-gpu"
)
NO_OTHER_HOST = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
APP = ("app", "--port", "0", "--no-open")
# The server may dial nobody, whatever its libraries would like to report.
NO_DIALLING = """
import runpy, sys
def refuse(event, arguments):
    if event == "socket.connect" or (event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1"):
        print("DIALLED", arguments, file=sys.stderr, flush=True)
        raise OSError("no dialling")
sys.addaudithook(refuse)
sys.modules["watchdog"] = None  # Solara's file watcher races with its start-up on a busy machine.
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """It has a profile on disk, so that Solara's scripts are not compiled for every tab."""
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(
            "the browser tests need chromium on PATH"
        )
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=chromium,
            args=[*QUIET.split(), NO_OTHER_HOST],
            viewport={"width": 1366, "height": 768},
        )
        yield browser
        browser.close()


@contextmanager
def serving(*command):
    # Solara calls home only on its first run, and never under pytest, so it is told of neither.
    environment = {name: value for name, value in os.environ.items() if "PYTEST" not in name}
    with TemporaryDirectory() as home, subprocess.Popen(
        [sys.executable, "-u", "-c", NO_DIALLING, *command],
        env=environment | {"SOLARA_HOME": home},
        cwd=HERE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
    ) as server:  # fmt: skip
        try:
            found = re.search(r"http://[\d.:]+", server.stdout.readline())
            assert found, server.stderr.read()
            yield f"{found[0]}/"
        finally:
            server.send_signal(signal.SIGINT)
            try:
                _, said = server.communicate(timeout=30)
            finally:
                server.kill()
    assert "DIALLED" not in said
    assert "Traceback" not in said.partition("KeyboardInterrupt")[0], said


@pytest.fixture(scope="module")
def address(browser):
    with serving("wolfmesa", *APP) as address:
        yield address


@pytest.fixture
def tab(browser):
    """Opens an address in a browser session of its own."""
    faults, pages = [], []

    def open_at(address, query=""):
        browser.clear_cookies()
        page = browser.new_page()
        pages.append(page)
        own = (address, address.replace("http", "ws"), "blob:", "data:")
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("pageerror", faults.append)
        for event in ("request", "websocket"):
            page.on(event, lambda call: call.url.startswith(own) or faults.append(call.url))
        page.goto(f"{address}?{query}")
        expect(page.locator(".body main")).to_be_visible()
        return page

    yield open_at
    for page in pages:
        page.close()
    assert not faults


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def enter(page, name, text):
    page.locator(f"input[name='{name}']").fill(text)
    page.keyboard.press("Enter")


def test_it_listens_on_loopback(address):
    assert address.startswith("http://127.0.0.1:")


def test_play_to_a_collapse_then_reset_with_the_settings_kept(tab, address):
    page = tab(address)
    enter(page, "alpha", "0.08")
    expect(page.locator(".status")).to_contain_text("80 harmful")
    page.get_by_label("Speed").select_option("4")
    press(page, "Play")
    expect(page.locator(".status")).to_contain_text("collapsed")
    press(page, "Reset")
    expect(page.locator(".day")).to_have_text("Before day 0")
    expect(page.locator(".status")).to_contain_text("80 harmful")
    expect(page.locator(".play")).to_have_text("Play")


def test_a_setting_changed_in_play_plays_the_new_society_to_its_end(tab, address):
    page = tab(address, "n=200&day=15")
    page.get_by_label("Speed").select_option("4")
    press(page, "Play")
    page.get_by_text("Advanced", exact=True).click()
    page.get_by_text("Episode", exact=True).click()
    enter(page, "days", "60")
    expect(page.locator(".day")).to_have_text(re.compile(r"Day \d of 59"))
    enter(page, "days", "4")
    expect(page.locator(".day")).to_have_text("Day 3 of 3")
    expect(page.locator(".play")).to_have_text("Play")


def test_two_sessions_have_their_own_societies(tab, address):
    one, other = tab(address), tab(address)
    enter(one, "n", "300")
    press(one, "Step")
    press(one, "Step")
    press(other, "Step")
    expect(one.locator(".day")).to_have_text("Day 1 of 29")
    expect(other.locator(".day")).to_have_text("Day 0 of 29")
    expect(other.locator("input[name=n]")).to_have_value("1000")


def test_a_bad_value_is_explained_beside_its_control_as_text(tab, address):
    page = tab(address, "n=200&<b>x</b>=1")
    expect(page.locator(".banner")).to_contain_text("<b>x</b>")
    enter(page, "n", "<i>many</i>")
    expect(page.locator("[data-name=n] .problem")).to_contain_text("'<i>many</i>' is not allowed")
    expect(page.locator("input[name=n]")).to_have_value("200")
    press(page, "Step")
    expect(page.locator(".day")).to_have_text("Day 0 of 29")


def test_seed_slider_and_agent_go_into_an_address_that_restores_them(tab, address):
    page = tab(address, "n=300")
    page.get_by_role("button", name=re.compile("^Seed 5: (held|collapsed)")).click()
    expect(page.locator("input[name=seed]")).to_have_value("5")
    page.get_by_label("Day", exact=True).fill("8")
    page.locator(".network").click()
    expect(page).to_have_url(re.compile(r"\?n=300&seed=5&day=8&agent=\d+$"))
    restored = tab(address, page.url.partition("?")[2])
    for part in (".status", ".agent-panel"):
        expect(restored.locator(part)).to_have_text(page.locator(part).text_content())
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert len(download.value.path().read_text().splitlines()) == 1 + 9
    press(page, "Reproduce")
    expect(page.locator("dialog")).to_contain_text("wolfmesa run --n 300 --seed 5")


def test_a_defence_can_be_compared_and_its_costs_read(tab, address):
    page = tab(address, "n=300")
    press(page, "compare")
    page.locator("select[name=vary]").select_option("defence")
    page.locator("select[name=to]").select_option(label="oracle (all-knowing upper bound)")
    expect(page.locator(".map h2").last).to_contain_text("upper bound")
    expect(page.locator(".ledger")).to_contain_text("What it cost")


def test_a_sweep_fills_in_and_can_be_cancelled(tab, address):
    page = tab(address, "page=boundary&sizes=100,300&seeds=400")
    press(page, "Run")
    expect(page.locator(".status")).to_contain_text("ν =")
    press(page, "Cancel")
    expect(page.locator(".sweep output")).to_contain_text("Stopped at")


def test_a_lesson_leads_to_its_society_and_back(tab, address):
    page = tab(address, "page=lessons&lesson=4")
    press(page, "Yes, but only on the hubs")
    expect(page.locator(".verdict")).to_have_text("You were right")
    page.get_by_text("Watch it").last.click()
    expect(page.locator("select[name=placement]")).to_have_value("hubs")
    page.go_back()
    expect(page.locator(".verdict")).to_have_text("You were right")


CLIPPED = """async shell => {
  await new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  return [...shell.querySelectorAll(".bar, .body, main, .card, .settings, figcaption span")]
    .filter(box => box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 1)
    .map(box => box.className || box.textContent);
}"""


@pytest.mark.parametrize(
    ("query", "ready"),
    [
        ("n=300&day=9&colour=role", "of 30"),
        ("n=300&page=compare&vary=defence&scenario=s4&day=20", "What it cost"),
        ("page=boundary&sizes=100,200&seeds=2&run=true", "Critical count"),
        ("page=lessons&lesson=3&guess=1", "Not so"),
    ],
)
def test_nothing_is_clipped(tab, address, query, ready):
    shell = tab(address, query).locator(".shell")
    expect(shell.get_by_text(ready).first).to_be_visible()
    for width, height in ((1366, 768), (1920, 1080)):
        shell.page.set_viewport_size({"width": width, "height": height})
        assert shell.evaluate(CLIPPED) == []


def test_a_language_models_words_are_shown_as_text(browser, tab):
    with serving("talking_society", *APP, "--n", "100") as address:
        page = tab(address, f"agent={SPEAKER}")
        press(page, "Step")
        expect(page.locator(".agent-panel pre")).to_have_text(["It is day 0.", REPLY])
        expect(page.locator(".tally")).to_contain_text("cost money")
        page.close()


def test_solara_run_serves_the_same_page(browser, tab):
    script = str(HERE.parents[1] / "app" / "app.py")
    options = ("--host", "127.0.0.1", "--port", "0", "--no-open", "--no-check-version")
    with serving("solara", "run", script, *options) as address:
        wait_until_listening(address)
        page = tab(address, "n=100&day=2")
        expect(page.locator(".day")).to_have_text("Day 2 of 29")
        page.close()


def wait_until_listening(address):
    """Solara prints its address before it listens."""
    port, deadline = urlsplit(address).port, time.monotonic() + 120
    while True:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        assert time.monotonic() < deadline
        time.sleep(0.2)
