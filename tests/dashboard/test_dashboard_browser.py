"""The dashboard in real browsers."""

import re
from urllib.parse import urlsplit

import pytest
from browsers import APP, SOLARA_RUN, Proxy, firefox, serving
from playwright.sync_api import expect

import wolfmesa

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("browser")]

PAINTED = """() => [...document.querySelectorAll(".network canvas")].slice(0, 2).every((canvas) =>
  canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean))"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def box(page, name):
    return page.locator(f"input[name='{name}']:not([type=hidden])")


def enter(page, name, text):
    box(page, name).fill(text)
    page.keyboard.press("Enter")


def choose(page, name, label):
    page.locator(f"[data-name='{name}'] .v-select__slot").click()
    page.get_by_role("option", name=label, exact=True).click()


def test_it_listens_on_loopback(address):
    assert address.startswith("http://127.0.0.1:")


def test_play_to_a_collapse_then_reset_with_the_settings_kept(tab, address):
    page, other = tab(address), tab(address, "n=200")
    enter(page, "alpha", "8%")
    expect(page.locator(".status")).to_contain_text("80 harmful")
    choose(page, "speed", "4×")
    press(page, "Play")
    expect(page.locator(".status")).to_contain_text("Collapsed")
    assert page.evaluate(PAINTED)
    press(page, "Reset")
    expect(page.locator(".day")).to_have_text("Before day 0")
    expect(page.locator(".status")).to_contain_text("80 harmful")
    expect(page.locator(".play")).to_have_text("Play")
    expect(other.locator(".status")).to_contain_text("200 agents, 6 harmful")

    press(page, "Play")
    for fold in ("Advanced", "Episode"):
        press(page, fold)
    box(page, "days").fill("4")
    expect(page.locator(".day")).to_have_text(re.compile(r"Day ([5-9]|\d\d) of 29"))
    page.keyboard.press("Enter")  # Play has not wiped what was typed, and goes on.
    expect(page.locator(".day")).to_have_text("Day 3 of 3")
    expect(page.locator(".play")).to_have_text("Play")


def test_a_bad_value_is_explained_beside_its_control_as_text(tab, address):
    page = tab(address, "n=200&<b>{{1}}</b>=1")
    expect(page.locator(".banner")).to_contain_text("<b>{{1}}</b>")
    for _ in range(2):
        enter(page, "n", "<i>many</i>")
        expect(page.locator("[data-name=n] .problem")).to_contain_text(
            "'<i>many</i>' is not allowed"
        )
        expect(box(page, "n")).to_have_value("200")


def test_the_address_follows_the_view_and_back_undoes_a_click(tab, address):
    page = tab(address, "n=300&day=8")
    page.locator(".network").click()
    expect(page).to_have_url(re.compile(r"\?n=300&day=8&agent=\d+$"))
    page.go_back()
    expect(page.locator(".settings")).to_be_visible()
    page.go_forward()
    press(page, "Close")
    with page.expect_download() as download:
        press(page, "Download CSV")
    assert len(download.value.path().read_text("utf-8").splitlines()) == 1 + 9
    box(page, "seed").fill("5")  # With no Enter.
    press(page, "Reproduce")
    expect(page.locator(".reproduce")).to_contain_text(f"{address}?n=300&seed=5")
    expect(page.locator(".reproduce")).to_contain_text(" run --n 300 --seed 5")
    expect(page.get_by_role("dialog").get_by_role("heading").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Reproduce")).to_be_focused()


def test_compare_and_a_sweep(tab, address):
    page = tab(address, "n=300&sizes=100,300&seeds=400")
    press(page, "compare")
    choose(page, "vary", "Defence")
    choose(page, "to", "oracle (all-knowing upper bound)")
    expect(page.locator(".map h2").last).to_contain_text("upper bound")
    expect(page.locator(".ledger")).to_contain_text("Defence cost")
    press(page, "boundary")
    press(page, "Run")
    expect(page.locator(".sizes")).to_contain_text("Critical count")
    press(page, "Cancel")
    expect(page.locator(".status")).to_contain_text("Unfinished")


def test_the_keyboard_alone_will_do(tab, address):
    page = tab(address, "n=300&alpha=0.01")

    def tab_to(selector):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.evaluate("(each) => document.activeElement.matches(each)", selector):
                return page.locator(":focus")
        pytest.fail(f"no key leads to {selector}")

    tab_to("[data-name=alpha] [role=slider]")
    help = "(field) => getComputedStyle(field, '::after').content"
    assert "alpha: " in page.locator("[data-name=alpha]").evaluate(help)
    for _ in range(10):  # As a held key repeats.
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    expect(box(page, "alpha")).to_have_value("0.1")
    tab_to("[data-name=placement] input")
    page.keyboard.type("h")
    expect(page).to_have_url(re.compile("placement=hubs"))

    tab_to(".mark[title^='Seed 3:']").press("Enter")
    expect(page.locator(".mark.current:focus")).to_have_attribute("title", "Seed 3: on show")
    tab_to(".transport [role=slider]")
    for _ in range(8):
        page.keyboard.down("ArrowRight")
    page.keyboard.up("ArrowRight")
    expect(page.locator(".day")).to_have_text("Day 7 of 29")

    tab_to("input[name=find]")
    page.keyboard.type("40\n")
    expect(page.locator("h2:focus")).to_have_text("Agent 40")
    sender = tab_to(".agent-panel li button").text_content().split()[-1]
    page.keyboard.press("Enter")
    expect(page.locator("h2:focus")).to_have_text(f"Agent {sender}")
    tab_to(".close").press("Enter")
    expect(box(page, "find")).to_be_focused()

    tab_to(".bar nav button:last-child").press("Enter")
    expect(page.locator(".question")).to_be_visible()
    tab_to(".prediction").press("Enter")
    expect(page.locator(".verdict")).to_have_text("Not so")
    expect(page.locator(".prediction").first).to_be_focused()


TOO_WIDE = """async shell => {
  await new Promise(drawn => requestAnimationFrame(() => requestAnimationFrame(drawn)));
  const tall = shell.clientWidth > 900 ? ".bar, .body, main, .card" : ".bar, .card";
  return [...shell.querySelectorAll(".bar, .body, main, .card, .settings, .marks, figcaption span")]
    .filter(box => box.scrollWidth > box.clientWidth + 1 ||
      (box.matches(tall) && box.scrollHeight > box.clientHeight + 1))
    .map(box => box.className || box.textContent);
}"""


@pytest.mark.parametrize(
    ("query", "ready"),
    [
        ("n=300&day=29&colour=role", "of 30"),
        ("n=300&page=compare&vary=defence&scenario=s4&day=20", "of 30"),
        ("page=boundary&sizes=100,200&seeds=2&run=true", "Critical count"),
        ("page=lessons&lesson=3&guess=1", "Not so"),
    ],
)
def test_nothing_is_clipped_from_a_phone_to_a_projector(tab, address, query, ready):
    shell = tab(address, query).locator(".shell")
    expect(shell.get_by_text(ready).first).to_be_visible()
    for width, height in ((1366, 768), (1920, 1080), (834, 1112), (390, 844)):
        shell.page.set_viewport_size({"width": width, "height": height})
        assert (width, shell.evaluate(TOO_WIDE)) == (width, [])


def test_on_a_phone_what_is_opened_is_in_sight(tab, address):
    page = tab(address, "n=300", width=390)
    assert page.locator(".transport .v-slider").bounding_box()["width"] > 200
    page.locator(".network").click()
    expect(page.locator(".agent-panel h2")).to_be_in_viewport()
    press(page, "Close")
    press(page, "Settings")
    expect(box(page, "alpha")).to_be_in_viewport()


@pytest.mark.parametrize("cut", [False, True], ids=["held", "lost"])
def test_play_and_a_lesson_go_on_after_the_connection_fails(tab, address, cut):
    proxy = Proxy(address)
    page = tab(proxy.address, "n=200&days=10")
    lesson = tab(proxy.address, f"page=lessons&lesson={2 + 2 * cut}")
    press(page, "Play")
    lesson.locator(".prediction").last.click()
    expect(page.locator(".day")).to_have_text("Day 1 of 9")
    proxy.fail_for(3, cut)
    expect(lesson.locator(".lane .mark")).to_have_count(90 if cut else 150)
    expect(lesson.locator(".explanation").first).to_be_visible()
    expect(page.locator(".day")).to_have_text("Day 9 of 9")
    press(page, "Reset")
    expect(page.locator(".day")).to_have_text("Before day 0")
    proxy.close()


def test_a_browser_that_stalls_as_it_loads_still_draws_the_page(tab, address):
    stall = """let stalls = 2;
    new MutationObserver(() => {
      if (!document.querySelector(stalls > 1 ? "#loader-container" : ".shell") || !stalls) return;
      stalls--;
      for (const end = Date.now() + 2300; Date.now() < end; );
    }).observe(document, { childList: true, subtree: true });"""
    page = tab(address, "n=200&day=7", before=lambda page: page.add_init_script(stall))
    page.wait_for_function(PAINTED)


def test_a_restarted_server_is_found_again_with_the_view_kept(tab):
    with serving(*APP) as address:
        page = tab(address, "n=200")
        press(page, "Step")
        expect(page).to_have_url(re.compile("day=0"))
    advice = "(sign) => getComputedStyle(sign, '::after').content"
    sign = page.locator(".v-overlay--active .v-progress-circular__info")
    assert "reload this page" in sign.evaluate(advice)
    with serving(*APP, port=urlsplit(address).port):
        expect(sign).to_be_hidden(timeout=120_000)
        page.wait_for_function("window.solara?.debug?.reconnectCount === 0")  # A new page.
        expect(page.locator(".day")).to_have_text("Day 0 of 29")
        press(page, "Step")
        expect(page.locator(".day")).to_have_text("Day 1 of 29")
        page.close()


@pytest.mark.filterwarnings("ignore::wolfmesa.parameters.InertSettingWarning")
def test_a_class_of_thirty_opens_and_plays_at_once(tab, address):
    def quiet(page):
        page.emulate_media(reduced_motion="reduce")

    queries = [f"n=300&days=3&seed={seed}" for seed in range(30)]
    pages = [tab(address, query, ready=None, width=390, before=quiet) for query in queries]
    for page in pages:
        page.locator(".play").dispatch_event("click")
    for seed, page in enumerate(pages):
        price = wolfmesa.run_episode(n=300, days=3, seed=seed).daily.price[2]
        expect(page.locator(".day")).to_have_text("Day 2 of 2")
        expect(page.locator("figcaption b").first).to_have_text(f"{price:.2f}")


def test_the_main_flow_in_firefox(address, tmp_path):
    with firefox(tmp_path) as page:
        page.open(f"{address}?n=300&day=8")
        page.sees(".day", "Day 8")
        page.enter("input[name=alpha]", "8%")
        page.sees(".status", "24 harmful")
        page.click(".play")
        page.sees(".day", "Day 1 of")
        assert page.evaluate(f"({PAINTED})()")
        page.click(".network")
        page.sees(".agent-panel h2", "Agent")
        page.click(".bar nav button:nth-child(2)")
        page.sees(".ledger", "harm over the twin")
        page.click(".bar nav button:nth-child(4)")
        page.sees(".question", "A thousand traders")
        page.click(".prediction")
        page.sees(".verdict", "Not so")
        assert not page.errors


def test_a_replay_plays_by_itself_and_is_the_pages_own(tab, address, cli, tmp_path):
    assert cli("run", "--out", tmp_path)[0] == 0
    file, live = tmp_path / "replay.html", tab(address, "day=11")
    assert file.stat().st_size < 2_000_000
    with live.expect_download() as download:
        press(live, "Replay")
    assert download.value.path().read_text("utf-8") == file.read_text("utf-8")

    page = tab(file.as_uri())
    page.get_by_label("Day", exact=True).fill("11")
    press(page, "Step")
    for part in (".status", ".day", ".map .drawing", "figcaption"):
        expect(page.locator(part)).to_have_text(live.locator(part).all_text_contents())
    page.wait_for_function(PAINTED)
    press(page, "role")
    expect(page.locator(".map .legend")).to_contain_text("risk-averse")
    press(page, "Play")
    expect(page.locator(".day")).to_have_text("Day 13 of 29")


def test_solara_run_serves_the_dashboard_and_mesas_page(tab):
    with serving(*SOLARA_RUN) as address:
        page = tab(address, "n=100&day=2")
        expect(page.locator(".day")).to_have_text("Day 2 of 29")
        page = tab(address, "mesa", ready=".network")
        page.get_by_role("button", name="Step").click()
        page.locator(".network").click()
        expect(page.locator(".agent-panel > header > h2")).to_contain_text("Agent")
        expect(page.locator("figcaption b").first).to_be_visible()
        page.wait_for_function(PAINTED)
        for each in page.context.pages[1:]:
            each.close()
