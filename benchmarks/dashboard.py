"""How long a step and a reset take to reach the screen, in real Chromium, alone and in a class.

    python benchmarks/dashboard.py

Alone, at 1920×1080, a time runs from the click until the frame that shows the result has been
drawn. Steps begin as soon as the page is up, so the early ones compete with the strip of other
seeds, as a user's would.

In the class, 30 tabs with a seed each step together at the pace of Play. A time runs from the click
until the answer has changed the page. The tabs share the server's cores, so they are given a
phone's screen and no animation, and a real class would wait less.
"""

import re
import shutil
import statistics
import subprocess
import sys

from playwright.sync_api import Browser, Page, sync_playwright

SIZES, DAYS, RESETS = (2000, 20_000), 30, 5
CLASS, CLASS_N, PACE_MS = 30, 300, 650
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
STEP_THROUGH = f"""() => {{ window.times = (async () => {{
  const times = [], rest = (ms) => new Promise(resolve => setTimeout(resolve, ms));
  await rest(2000 + Math.random() * {PACE_MS});
  for (let day = 0; day < {DAYS}; day++) {{
    const start = performance.now();
    await ({ANSWERED})(document.querySelector(".step"));
    times.push(performance.now() - start);
    await rest({PACE_MS} - times.at(-1));
  }}
  return times;
}})() }}"""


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


def in_a_class(browser: Browser, address: str) -> list[float]:
    phone = {"viewport": {"width": 390, "height": 700}, "reduced_motion": "reduce"}
    tabs = [opened(browser, f"{address}?n={CLASS_N}&seed={n}", **phone) for n in range(CLASS)]
    for tab in tabs:
        tab.evaluate(STEP_THROUGH)
    return [time for tab in tabs for time in tab.evaluate("times")]


def report(address: str, chromium: str) -> None:
    def line(n: int, action: str, times: list[float]) -> None:
        print(f"{n:>7,}  {action:<14}{statistics.median(times):>7.0f} ms{max(times):>7.0f} ms")

    print(f"{'N':>7}  {'action':<14}{'median':>10}{'slowest':>10}")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        for n in SIZES:
            page = opened(browser, f"{address}?n={n}", viewport={"width": 1920, "height": 1080})
            for action, times in alone(page).items():
                line(n, action, times)
        line(CLASS_N, f"step, {CLASS} tabs", in_a_class(browser, address))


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
