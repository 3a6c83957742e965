import base64
import html
import shlex
from pathlib import Path

import pandas as pd
import pytest
from helpers import NASTY_LABELS, cli
from matplotlib import pyplot

import simkit


@pytest.mark.parametrize("width", [380, 1200])
def test_labels_stay_text_everywhere(visit, width):
    labels = NASTY_LABELS + [
        f"{index:02} {'long name ' * 5}{'x' * 7}" for index in range(33 * (width < 400))
    ]
    flags = [word for label in labels for word in ("-s", f"{label}=random")]
    terminal = cli("tournament", *flags, "--games", 8000, "--seed", 1, "--out", "run").stdout
    page = visit("run/report.html", width)
    cells = page.locator("table").first.locator("td.words").all_text_contents()
    assert sorted(cells) == sorted(labels) and page.locator("b, i, script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    plot = base64.b64decode(
        page.locator("img").first.get_attribute("src").partition(",")[2]
    ).decode()
    for label in NASTY_LABELS:
        assert label in terminal and f">{html.escape(label, False)}</text>" in plot
    assert set(pd.read_csv("run/standings.csv").strategy) == {"'=1+1", *labels} - {"=1+1"}


def test_a_report_reproduces_its_run_and_says_what_it_lacks(visit):
    field = {"my duck": "duck", "v": "voider:zeal=2"}
    result = simkit.run_tournament(field, games=40, players=3, rules={"dogs": [2, 3]}, out="run")
    page = visit("run/report.html")
    assert all(
        text in page.inner_text("body")
        for text in ("Too few games", "--schedule mixed", "layout =")
    )
    assert "dogs =" not in page.inner_text("body")
    cli(*shlex.split(page.inner_text("pre"))[1:], "--out", "again")
    pd.testing.assert_frame_equal(simkit.load("again").games, result.games)


def test_figures_export_and_draw_on_any_axes():
    result = simkit.run_tournament(
        ["duck", "random"], schedule="mixed", games=8000, seed=1, out="run"
    )
    for format, start in (("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")):
        cli("report", "run", "--format", format, "--out", format)
        assert [file.read_bytes().startswith(start) for file in Path(format).iterdir()] == [
            True
        ] * 5
    figure, axes = pyplot.subplots(1, 2)
    assert result.plot("invasion", ax=axes[1]) is figure
    assert "duck" in axes[1].get_title("left") and not axes[0].has_data()
    assert result.plot().axes[0].get_xlabel().startswith("win rate")
    pyplot.close("all")


@pytest.mark.parametrize("game", ["petir", "ratuki"])
def test_a_replay_page_steps_to_the_right_scores(visit, game):
    field = {"</script><i>": "greedy", "<b>x</b>": "random"}
    result = simkit.run_tournament(field, game=game, games=4, seed=1, out="run")
    cli("replay", "run", 2, "--html", *["--review", "--samples", 200] * (game == "petir"))
    page, record = visit("run/game-2.html"), result.replay(2)
    start = page.inner_text("#caption")
    page.click("#next")
    assert page.inner_text("#caption") != start
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#caption") == start

    page.select_option("#viewer", "1")
    held = 10 if game == "petir" else 3
    assert (page.locator(".hand .back").count(), page.locator(".hand .card").count()) == (
        3 * held,
        4 * held,
    )
    page.select_option("#viewer", "")
    page.keyboard.press("PageDown")
    assert page.locator(".score").all_inner_texts() == list(map(str, record["rounds"][0]["scores"]))

    captions = page.evaluate(
        "story.frames.map((_, i) => (show(i), byId('caption').textContent)).join()"
    )
    assert ("is closest to the disc" if game == "petir" else "ms earlier") in captions
    page.keyboard.press("Home")
    page.keyboard.press("End")
    assert page.locator(".score").all_inner_texts() == list(map(str, record["scores"]))
    assert "Winner" in page.inner_text("#caption") and page.locator("i").count() == 0
    if game == "petir":
        page.get_by_text("Next mistake").click()
        assert "was better than" in page.inner_text(".mistake")
