"""How long a step and a reset take to reach the screen, in real Chromium at 1920×1080.

    python benchmarks/dashboard.py

A time runs from the click until the frame that shows the result has been drawn. Steps begin as
soon as the page is up, so the early ones compete with the strip of other seeds, as a user's would.
"""

import re
import shutil
import signal
import statistics
import subprocess
import sys

from playwright.sync_api import Page, sync_playwright

SIZES, DAYS, RESETS = (2000, 20_000), 30, 5
CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
TIME_TO_SCREEN = """control => new Promise(resolve => {
  const start = performance.now(), status = control.getRootNode().querySelector(".status");
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => requestAnimationFrame(() => resolve(performance.now() - start)));
  }).observe(status, { childList: true });
  control.click();
})"""


def milliseconds(page: Page, control: str) -> float:
    return float(page.locator(control).first.evaluate(TIME_TO_SCREEN))


def measure(page: Page) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {"step": [], "reset": [], "new seed": []}
    times["step"] = [milliseconds(page, ".step") for _ in range(DAYS)]
    for attempt in range(RESETS):
        times["reset"].append(milliseconds(page, ".reset"))
        milliseconds(page, ".step")
        times["new seed"].append(milliseconds(page, f".mark[title^='Seed {attempt + 2}:']"))
        milliseconds(page, ".step")
    return times


def report(address: str, chromium: str) -> None:
    print(f"{'N':>7}  {'action':<9}{'median':>10}{'slowest':>10}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        for n in SIZES:
            page = browser.new_page(viewport={"width": 1920, "height": 1080})
            page.goto(f"{address}?n={n}")
            for action, times in measure(page).items():
                print(
                    f"{n:>7,}  {action:<9}{statistics.median(times):>7.0f} ms{max(times):>7.0f} ms"
                )
            page.close()


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("this benchmark needs chromium on PATH")
    command = [sys.executable, "-m", "wolfmesa", "app", "--port", "0", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            address = re.search(r"http\S+", server.stdout.readline()) or sys.exit(1)
            report(address[0], chromium)
        finally:
            server.send_signal(signal.SIGINT)


if __name__ == "__main__":
    main()
