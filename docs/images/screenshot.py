"""Retakes page.png. Run `python docs/images/screenshot.py`, with Chromium on PATH."""

import shutil
import threading
from pathlib import Path

import click
from playwright.sync_api import sync_playwright

from dureader import Reader
from serve.web.app import create_app
from serve.web.server import Server, listen
from serve.web.service import Service

_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@click.command()
@click.option("--model", type=click.Path(path_type=Path), help="Default: the built-in model.")
def main(model: Path | None) -> None:
    service = Service(Reader.load(model))
    server = Server(create_app(service), listen("127.0.0.1", 0), service.capacity)
    threading.Thread(target=server.run, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_FLAGS)
        page = browser.new_page(viewport={"width": 1200, "height": 600}, device_scale_factor=1.5)
        page.goto(server.url)
        page.locator("#examples button", has_text="查表格").click()
        page.wait_for_selector(".answer-text")
        page.fill("#question", "那拉萨呢？")
        page.press("#question", "Enter")
        page.wait_for_selector(".understood")
        page.locator("#question").blur()
        page.mouse.move(0, 0)
        path = Path(__file__).with_name("page.png")
        page.screenshot(path=path, full_page=True, animations="disabled")
    server.stop()
    service.close()
    click.echo(path)


if __name__ == "__main__":
    main()
