"""One server around `fast`, and one browser."""

import io
import shutil

import pytest

from dureader import Reader
from serve.web.app import create_app

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="package")
def fast():
    return Reader.load("fast", threads=1)


@pytest.fixture(scope="package")
def plain_site(start_site, fast):
    with start_site(fast) as running:
        yield running


@pytest.fixture(scope="package")
def post(plain_site):
    """Posts a form to a route of the page. A file is (name, bytes)."""
    client = create_app(plain_site.service).test_client()

    def part(value):
        if isinstance(value, list):
            return list(map(part, value))
        return (io.BytesIO(value[1]), value[0]) if isinstance(value, tuple) else value

    def send(route, **fields):
        return client.post(f"/page/{route}", data={k: part(v) for k, v in fields.items()})

    return send


# Playwright keeps an event loop running, which would break later tests that start their own.
@pytest.fixture(scope="package")
def context():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("needs Chromium on PATH")
    playwright.expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield browser.new_context(has_touch=True, reduced_motion="reduce")


@pytest.fixture
def visit(context, plain_site):
    """Opens a site in a new tab. A script error, a policy violation or an outside request fails."""
    faults = []

    def open_page(site=plain_site, query="", width=1100):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 700})
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda one: one.url.startswith(site.url) or faults.append(one.url))
        page.on("console", lambda note: "Policy" in note.text and faults.append(note.text))
        page.goto(f"{site.url}/{query}")
        page.wait_for_selector("#question:visible, #key:visible")
        return page

    yield open_page
    for page in context.pages:
        page.close()
    assert faults == []
