import re

import pytest
from browsers import APP, CHROMIUM_FLAGS, program, serving
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=40_000)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """It has a profile on disk, so that Solara's scripts are not compiled for every tab."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=program("chromium"),
            args=CHROMIUM_FLAGS,
            viewport={"width": 1366, "height": 768},
        )
        yield browser
        browser.close()


@pytest.fixture(scope="module")
def address(browser):
    with serving(*APP) as address:
        yield address


@pytest.fixture
def tab(browser):
    """Opens an address. A script's error or a request to another host fails the test."""
    faults, pages = [], []

    def open_at(address, query="", ready=".body main", width=1366, before=None):
        page = browser.new_page()
        pages.append(page)
        page.set_viewport_size({"width": width, "height": 768})
        own = (address, address.replace("http", "ws"), "blob:", "data:")

        def note(line):
            if line.type == "error" and not re.search("WebSocket connection|REFUSED", line.text):
                faults.append(line.text)

        page.on("console", note)
        page.on("pageerror", faults.append)
        for event in ("request", "websocket"):
            page.on(event, lambda call: call.url.startswith(own) or faults.append(call.url))
        if before:
            before(page)
        page.goto(address + (query if query.startswith("mesa") else f"?{query}" * bool(query)))
        if ready:
            expect(page.locator(ready).first).to_be_visible()
        return page

    yield open_at
    for page in pages:
        page.close()
    assert not faults
