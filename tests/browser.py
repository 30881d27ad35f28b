"""Drive the real workbook in a real browser, on loopback."""

import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import nbformat
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
NO_NEWS = [
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
PATIENCE_MS = 120_000


def command(page, name):
    """One of JupyterLab's, without waiting for it to end."""
    page.evaluate(f"void jupyterapp.commands.execute('{name}')")


def write_notebook(path, *sources):
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, path)


@contextmanager
def workbook(folder, app=False):
    """Start `sjade lab`, and yield a function that opens and runs a notebook in a page."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token, log = secrets.token_hex(8), folder / "server.log"
    options = (
        ["--app"]
        if app
        else [f"--IdentityProvider.token={token}", "--expose-app-in-browser", *NO_NEWS]
    )
    arguments = ["lab", f"--folder={folder}", f"--port={port}", "--no-browser", *options]
    private = {
        f"JUPYTER{kind}_DIR": str(folder / ".jupyter" / kind)
        for kind in ("_CONFIG", "_RUNTIME", "_DATA")
    }
    server = subprocess.Popen(
        [sys.executable, "-m", "sjade", *arguments], env=os.environ | private, stderr=log.open("w")
    )
    try:
        _wait_for(server, port)
        while app and not (printed := re.search(r"token=(\w+)", log.read_text())):
            time.sleep(0.1)
        token = printed[1] if app else token
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
            expect.set_options(timeout=PATIENCE_MS)

            def open_notebook(name, height=1400, run=True, width=1300):
                page = browser.new_page(viewport={"width": width, "height": height})
                page.set_default_timeout(PATIENCE_MS)
                if app:
                    page.goto(f"http://127.0.0.1:{port}/voila/render/{name}?token={token}")
                    return page
                page.goto(f"http://127.0.0.1:{port}/lab/tree/{name}?reset&token={token}")
                page.wait_for_function(
                    "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
                    "?.status === 'idle'"
                )
                if run:
                    command(page, "notebook:run-all-cells")
                page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(0)")
                return page

            open_notebook.address = f"http://127.0.0.1:{port}"
            yield open_notebook
    finally:
        server.terminate()
        server.wait(30)


def _wait_for(server, port):
    deadline = time.monotonic() + 300
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.3)
    raise RuntimeError("sjade lab did not start")
