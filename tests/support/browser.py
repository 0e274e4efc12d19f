"""The real app and a real Chromium, for browser tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[2]
PROJECTOR = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 844}
PATIENCE = 240  # seconds; on slow cores, a model's first estimate takes about one minute
FLAGS = ["--enable-unsafe-swiftshader", "--use-angle=swiftshader", "--disable-background-networking"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def running_app(command=(sys.executable, "-m", "ensy_core"), cwd=ROOT, **environment):
    """Yields the app's process, with its `url`. It starts with an empty result cache."""
    port = free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as cache:
        env = os.environ | {"ENSY_CACHE_DIR": f"{cache}/cache", "ENSY_STORE_DIR": f"{cache}/store"}
        env |= {"STREAMLIT_SERVER_HEADLESS": "true"} | environment
        process = subprocess.Popen(
            [*command, "--port", str(port)], cwd=cwd, env=env, stdout=subprocess.DEVNULL
        )
        process.url, process.environment = f"http://127.0.0.1:{port}", env
        try:
            wait_until(lambda: process.poll() is not None or answers(f"{process.url}/_stcore/health"))
            assert process.poll() is None, "the app did not start"
            yield process
        finally:
            process.kill()
            process.wait()


@contextmanager
def running_sidecar():
    """Yields the process of `ensy serve`, with its `url`."""
    port = free_port()
    with subprocess.Popen(
        [sys.executable, "-m", "ensy_core", "serve", "--port", str(port)], cwd=ROOT
    ) as process:
        process.url = f"http://127.0.0.1:{port}"
        try:
            wait_until(lambda: answers(f"{process.url}/api/health"))
            yield process
        finally:
            process.kill()


def answers(url):
    try:
        return httpx.get(url, trust_env=False).is_success
    except httpx.TransportError:
        return False


def wait_until(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)
    return value


@contextmanager
def chromium():
    """The Chromium on PATH, else Playwright's own."""
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path, args=FLAGS) as browser,
    ):
        yield browser


def open_page(browser, url, *, dark=False, viewport=PROJECTOR, **options):
    """A new visitor. `page.faults` gathers script errors and requests that leave the app."""
    scheme = "dark" if dark else "light"
    page = browser.new_context(viewport=viewport, color_scheme=scheme, **options).new_page()
    page.set_default_timeout(1000 * PATIENCE)
    page.faults = []
    inside = ("http://127.0.0.1", "data:", "blob:", "file:")
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith(inside) or page.faults.append(request.url))
    page.goto(url, wait_until="commit")
    return page


def on_stage(page, script, argument=None):
    """Evaluate `script` with `stage` (the first Stage) and `argument` in scope."""
    return page.locator(".stage").first.evaluate(f"({{stage}}, argument) => {script}", argument)


def settle(page):
    """Wait until Streamlit is idle, no result is awaited, and the stage has stopped drawing."""
    page.wait_for_selector('[data-test-script-state="notRunning"]:not(:has(.ensy-progress)) .ensy-heading')
    if page.locator(".stage").count():
        wait_until(lambda: on_stage(page, "stage.stats.frames > 0 && !stage.request"))


def choose(page, label, option):
    """Pick or type an option of a Streamlit selectbox or multiselect."""
    box = page.get_by_role("combobox", name=label)
    box.click()
    box.fill(option)
    box.press("Enter")


def blue_pixels_in_png(page, press=None):
    """Save the picture, and count its pixels of the first category's colour."""
    with page.expect_download() as saved:
        (press or page.get_by_role("button", name="PNG").click)()
    pixels = np.asarray(Image.open(saved.value.path()).convert("RGB"), int)
    return (pixels[..., 2] - pixels[..., 0] > 80).sum()
