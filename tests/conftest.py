import gc
import os
import shutil
from pathlib import Path

import pytest

os.environ.setdefault("SIMKIT_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache/simkit"))
os.environ["MPLBACKEND"] = "Agg"
gc.set_threshold(50_000)  # as the command does


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _with_brief_spot_checks(monkeypatch):
    """Nearly every test has new code, which a run would check for seconds, before it and in it."""
    monkeypatch.setattr("simkit.core.spot_checks.FIRST_TIME", 0.1)
    monkeypatch.setattr("simkit.core.audit._LINES_IF_SLOW", 600_000)


def pytest_collection_finish():
    gc.freeze()  # or each collection walks all that the tests import


@pytest.fixture(scope="session")
def browser():
    """Chromium from PATH or SIMKIT_CHROMIUM. Only CI insists on having it."""
    names = os.environ.get("SIMKIT_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-quic", "--disable-background-networking", "--disable-gpu"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test if it has a script error or asks for any other resource."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda line: line.type == "error" and problems.append(line.text))

    def open_page(path, width=1100, scheme="light"):
        address = Path(path).resolve().as_uri()
        page.on("request", lambda r: r.url.startswith(("data:", "file:")) or problems.append(r.url))
        page.set_viewport_size({"width": width, "height": 800})
        page.emulate_media(color_scheme=scheme)
        page.goto(address)
        return page

    yield open_page
    page.close()
    assert problems == []


@pytest.fixture
def without_ladders(monkeypatch):
    """For balance studies whose test is about something else. Ladders are most of their time."""
    from simkit.commands.balance import ladders

    monkeypatch.setattr(ladders, "sized", lambda *_: ladders.Ladders())


@pytest.fixture(autouse=True)
def _with_brief_probing(monkeypatch):
    """Plain games give up their secrets at once. tests/engine tries the hard ones in full."""
    budgets = {
        "engine.probing.secret_piles._MOVES": 600,
        "engine.probing.secret_piles._TRIES": 200,
        "engine.probing.impossible_samples._MOVES": 400,
        "engine.probing.leaks.THOROUGH": 1,
        "commands.check.game_checks._SECONDS": 0.02,
    }
    for name, value in budgets.items():
        monkeypatch.setattr(f"simkit.{name}", value)
