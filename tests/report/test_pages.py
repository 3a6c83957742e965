import base64
import html
import shlex
from pathlib import Path

import pandas as pd
import pytest
from helpers import NASTY_LABELS, cli
from matplotlib import font_manager, pyplot

import simkit
from simkit.report.chart import Chart


@pytest.mark.parametrize("width", [320, 1200])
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
        text in page.text_content("body")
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


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_report_hides_nothing_on_a_phone(visit, scheme):
    alike = "planner:care=0.8,shed=0.1,cover={},decay=0.85,short=0.2"
    simkit.run_tournament([alike.format(0.1), alike.format(0.5), "duck"], games=2000, out="run")
    page = visit("run/report.html", 320, scheme)
    overflowing = "[...document.querySelectorAll('body, .scroll')].filter(x => x.scrollWidth > 320)"
    assert page.evaluate(f"{overflowing}.length") == 0
    scales = page.evaluate("[...document.images].slice(0, 1).map(x => x.width / x.naturalWidth)")
    assert min(scales) > 0.75
    inverted = page.evaluate("getComputedStyle(document.images[0]).filter") != "none"
    assert inverted == (scheme == "dark")
    plot = base64.b64decode(page.locator("img").first.get_attribute("src").partition(",")[2])
    assert b"cover=0.1" in plot and b"cover=0.5" in plot
    text = page.inner_text("body")
    assert "farthest from the disc" in text and "seats played" in page.content()
    assert "Invasion" not in text


def test_durations_are_written_as_on_a_clock():
    result = simkit.run_tournament(["greedy"], game="ratuki", games=40, seed=1, out="run")
    minutes, seconds = divmod(result.standings.mean_duration_ms[0] / 1000, 60)
    assert f">{minutes:.0f}:{seconds:04.1f}<" in Path("run/report.html").read_text()


def test_a_figure_keeps_its_font_under_a_users_style():
    result = simkit.run_tournament(["duck", "random"], games=400, seed=1)
    with pyplot.rc_context({"font.sans-serif": ["cmss10"]}):  # which has few glyphs
        figure = result.plot()
        font = font_manager.findfont(figure.axes[0].xaxis.label.get_fontproperties())
    pyplot.close(figure)
    assert Path(font).stem == "DejaVuSans"


@pytest.mark.parametrize("title", ["WWWW MMMM 8888 " * 9, "W" * 150, "short"])
def test_no_heading_or_axis_is_clipped(title):
    chart = Chart("any", title, lambda ax: ax.set_xlabel("games won " * 9), (3.0, 2.0), bottom=1.0)
    figure = chart.figure()
    figure.draw_without_rendering()
    for text in (*figure.texts, figure.axes[0].xaxis.label):
        box = text.get_window_extent()
        assert 0 <= box.x0 and box.x1 <= figure.bbox.x1 and 0 <= box.y0 and box.y1 <= figure.bbox.y1
    pyplot.close(figure)
