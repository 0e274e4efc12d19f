"""Hosting and its faults, as a visitor meets them."""

import os
import shutil
import socket
import subprocess
import sys

import httpx
import psutil
import pytest
from playwright.sync_api import expect
from support.browser import ROOT, on_stage, running_app, settle, wait_until
from support.cloud import Proxy

SLOW = "/word2vec?epochs=30&seed=5"
AS_CLOUD_RUNS_IT = """import sys
from streamlit.web.cli import main
main(["run", "streamlit_app.py", "--server.port", sys.argv[-1]])"""


def sidecar_of(app):
    children = psutil.Process(app.pid).children()
    return next((child for child in children if child.status() != psutil.STATUS_ZOMBIE), None)


def addresses(process):
    return {each.laddr.ip for each in process.net_connections() if each.status == psutil.CONN_LISTEN}


def test_the_page_recovers_from_a_killed_sidecar_and_a_killed_app_leaves_none(visit):
    with running_app() as app:
        page = visit("/sankey?prompt=a+private+remark&particles=50&steps=2", url=app.url)
        expect(page.locator(".ensy-progress:visible")).to_contain_text("Loading")
        (first := sidecar_of(app)).kill()
        expect(page.locator(".ensy-heading")).to_contain_text("50 particles each let SmolLM2")
        second = sidecar_of(app)
        assert second.pid != first.pid
        assert addresses(second) == addresses(psutil.Process(app.pid)) == {"127.0.0.1"}
        page.goto(app.url + SLOW)
        expect(page.locator(".ensy-progress:visible")).to_be_visible()
    wait_until(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE, 10)


def test_a_remote_sidecar_that_is_down_is_a_sentence_until_it_is_up(visit, capfd):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        port, token = held.getsockname()[1], {"ENSY_SIDECAR_TOKEN": "shared"}
        with running_app(ENSY_SIDECAR_URL=f"http://127.0.0.1:{port}", **token) as app:
            page = visit("/semantic_axes?word=lantern", url=app.url)
            expect(page.locator(".ensy-progress:visible")).to_contain_text("--sidecar does not answer")
            held.close()
            command = [sys.executable, "-m", "ensy_core", "serve", "--port", str(port)]
            with subprocess.Popen(command, cwd=ROOT, env=os.environ | token) as remote:
                try:
                    expect(page.locator(".ensy-heading")).to_contain_text("lantern")
                finally:
                    remote.kill()
    assert "lantern" not in "".join(capfd.readouterr())


@pytest.fixture
def fork(tmp_path):
    """The app's own files, beside a teacher's secrets."""
    shutil.copytree(ROOT / "pages", tmp_path / "pages")
    shutil.copy(ROOT / "streamlit_app.py", tmp_path)
    (tmp_path / ".streamlit").mkdir()
    shutil.copy(ROOT / ".streamlit/config.toml", tmp_path / ".streamlit")
    secrets = f'ENSY_MODELS = ["gpt2", "bert"]\nENSY_CACHE_DIR = "{tmp_path}/streamlit_app.py/unwritable"'
    (tmp_path / ".streamlit/secrets.toml").write_text(secrets)
    return tmp_path


def test_streamlit_run_works_in_a_frame_behind_a_prefix_with_the_hosts_menu(visit, fork):
    with (
        running_app([sys.executable, "-c", AS_CLOUD_RUNS_IT], cwd=fork, PYTHONPATH=str(ROOT)) as app,
        Proxy(int(app.url.rpartition(":")[2])) as proxy,
    ):
        page = visit(url=proxy.url)
        frame = page.locator("iframe").element_handle().content_frame()
        frame.wait_for_selector(".stage")
        settle(frame)
        assert on_stage(frame, "stage.renderer.info.render.points") == 438
        assert addresses(psutil.Process(app.pid)) == {"127.0.0.1"}
        frame.get_by_role("combobox", name="Model").click()
        expect(frame.get_by_role("option")).to_have_text(["GPT-2", "BERT"])
        page.keyboard.press("Escape")
        frame.get_by_role("link", name="Semantic Axes").click()
        frame.locator(".near .word", has_text="queen").first.click()
        expect(frame.locator(".ensy-heading")).to_contain_text("“queen”")
        frame.get_by_role("button", name="Features →").click()
        frame.wait_for_url("**/~/+/features?word=queen")
        frame.evaluate("history.go(-2)")
        expect(frame.locator(".ensy-heading")).to_contain_text("“king” and its")
        frame.goto(proxy.url + "/~/+/?model=SmolLM2")
        expect(frame.locator(".ensy-heading")).to_be_visible()
        settle(frame)
        expect(frame.locator(".ensy-heading")).not_to_contain_text("SmolLM2")
        frame.get_by_role("link", name="Guide").click()
        expect(frame.frame_locator("iframe").locator(".stage")).to_be_visible()
        assert proxy.strays == []


def test_the_app_answers_only_to_its_own_name(app):
    """As when a web page has pointed a name of its own at this machine."""

    def handshake(name):
        headers = {"Host": name, "Origin": f"http://{name}", "Connection": "Upgrade", "Upgrade": "websocket"}
        headers |= {"Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "A" * 22 + "=="}
        with httpx.stream("GET", f"{app.url}/_stcore/stream", headers=headers, trust_env=False) as reply:
            return reply.status_code

    assert (handshake("localhost"), handshake("elsewhere.test")) == (101, 403)


def test_metrics_grid_opens_a_sweeps_table(visit, cli, tmp_path):
    (plan := tmp_path / "plan.toml").write_text('models = ["bert", "gpt2"]\nengines = ["pca", "umap"]')
    cli("sweep", plan)
    page = visit("/metrics_grid?show=Sweep")
    expect(page.locator(".ensy-heading")).to_contain_text("Open the CSV")
    page.locator("input[type=file]").set_input_files(tmp_path / "plan.csv")
    expect(page.locator(".legendtext")).to_have_text(["PCA", "UMAP"] * 2)
    expect(page.locator(".ensy-heading")).to_contain_text("Q_NX in plan.csv")
