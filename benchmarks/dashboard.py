"""How long a step and a reset take to reach the screen, in real Chromium, alone and in a class.

    python benchmarks/dashboard.py

Alone, at 1920×1080, a time runs from the click until the frame that shows the result has been
drawn. Steps begin as soon as the page is up, so the early ones compete with the strip of other
seeds, as a user's would.

In the class, 30 visitors with a seed each step together at the pace of Play, and a time runs from a
click until the server has sent its whole answer. They speak to the server as a browser does, but
draw nothing, since 30 browsers would need more than the server's own cores.
"""

import json
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import uuid4

from playwright.sync_api import Browser, Page, sync_playwright
from websockets.sync.client import connect

SIZES, DAYS, RESETS = (2000, 20_000), 30, 5
CLASS, CLASS_N, PACE, PATIENCE = 30, 300, 0.65, 30
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
# The legend is the last part of a day to arrive.
ANSWERED = """control => new Promise(resolve => {
  new MutationObserver((_, observer) => {
    observer.disconnect();
    resolve();
  }).observe(document.querySelector(".map .legend"), { childList: true });
  control.click();
})"""
TIME_TO_SCREEN = f"""async control => {{
  const start = performance.now();
  await ({ANSWERED})(control);
  await new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  return performance.now() - start;
}}"""


def milliseconds(page: Page, control: str) -> float:
    return float(page.locator(control).first.evaluate(TIME_TO_SCREEN))


def opened(browser: Browser, address: str, **look: object) -> Page:
    page = browser.new_page(**look)  # type: ignore[arg-type]
    page.goto(address)
    page.wait_for_selector(".map .legend .key", timeout=120_000)
    return page


def alone(page: Page) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"step": [], "reset": [], "new seed": []}
    times["step"] = [milliseconds(page, ".step") for _ in range(DAYS)]
    for attempt in range(RESETS):
        times["reset"].append(milliseconds(page, ".reset"))
        milliseconds(page, ".step")
        times["new seed"].append(milliseconds(page, f".mark[title^='Seed {attempt + 2}:']"))
        milliseconds(page, ".step")
    page.close()
    return times


class Visitor:
    """Speaks Jupyter's widget messages, as Solara's page does."""

    def __init__(self, address: str, query: str) -> None:
        name = uuid4()
        url = (
            f"{address.replace('http', 'ws')}jupyter/api/kernels/{name}/channels?session_id={name}"
        )
        cookie = {"Cookie": f"solara-session-id={name}"}
        self.socket = connect(
            url, additional_headers=cookie, max_queue=None, proxy=None, legacy=True
        )
        self.send("comm_open", "control", {}, target_name="solara.control")
        run = {"method": "run", "args": {"path": f"/?{query}", "themes": {}, "dark": False}}
        self.send("comm_msg", "control", run)
        self.button = json.loads(self.wait_for('["Step"]'))["content"]["comm_id"]
        self.wait_for('"finished"')

    def send(self, kind: str, comm: str, data: dict[str, Any], **more: str) -> None:
        header = {"msg_id": str(uuid4()), "msg_type": kind, "session": "benchmark"}
        content = {"comm_id": comm, "data": data, **more}
        message = {"header": header, "content": content, "channel": "shell", "buffers": []}
        self.socket.send(json.dumps(message))

    def wait_for(self, *texts: str) -> str:
        """Gives the message that brings the last of them."""
        while texts:
            message = str(self.socket.recv(PATIENCE))
            texts = tuple(text for text in texts if text not in message)
        return message

    def step_through(self) -> list[float]:
        time.sleep(random.uniform(0, PACE))
        times = []
        for day in range(DAYS):
            start = time.perf_counter()
            click = {"method": "custom", "content": {"event": "click", "data": {}}}
            self.send("comm_msg", self.button, click)
            self.wait_for(f"Day {day} of", '"charts"')
            times.append(time.perf_counter() - start)
            time.sleep(max(0, PACE - times[-1]))
        self.socket.close()
        return [1000 * each for each in times]


def in_a_class(address: str) -> list[float]:
    with ThreadPoolExecutor(CLASS) as pool:
        queries = (f"n={CLASS_N}&seed={seed}" for seed in range(CLASS))
        visitors = list(pool.map(lambda query: Visitor(address, query), queries))
        return [each for times in pool.map(Visitor.step_through, visitors) for each in times]


def report(address: str, chromium: str) -> None:
    def line(n: int, action: str, times: list[float]) -> None:
        figures = *statistics.quantiles(times, n=100, method="inclusive")[49::49], max(times)
        print(f"{n:>7,}  {action:<17}", *(f"{each:>6.0f} ms" for each in figures))

    print(f"{'N':>7}  {'action':<17}{'median':>10}{'99%':>10}{'slowest':>10}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        for n in SIZES:
            page = opened(browser, f"{address}?n={n}", viewport={"width": 1920, "height": 1080})
            for action, times in alone(page).items():
                line(n, action, times)
    line(CLASS_N, f"step, {CLASS} at once", in_a_class(address))


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("this benchmark needs chromium on PATH")
    command = [sys.executable, "-m", "wolfmesa", "app", "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = re.search(r"http\S+", server.stdout.readline()) or sys.exit(1)
            report(address[0], chromium)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
