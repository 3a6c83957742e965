"""What a reader must know before the answers: how the variants differ, and who played them."""

from simkit.commands.balance.ladders import MANY
from simkit.commands.balance.report.phrases import capital, name
from simkit.commands.balance.tables import StudyTables
from simkit.report.chart import Axes, Chart
from simkit.report.document import Section

_ROW = 1.9  # the height of a picture with its caption


def _picture(tables: StudyTables) -> Chart:
    sweep, pictured = tables.study.sweep, tables.study.pictured
    assert sweep and pictured

    def draw(ax: Axes) -> None:
        for row, (label, variant) in enumerate(tables.variants.items()):
            value, caption = pictured(variant["rules"])
            ax.text(0, _ROW * row - 0.15, f"{capital(name(tables, label))}: {caption}", size=9)
            sweep.draw(ax, value, tables.rules.replace(**variant["rules"]), 0, _ROW * row)
        ax.set(xlim=(-0.1, 8.1), ylim=(_ROW * len(tables.variants) - 0.8, -0.6))
        ax.set_axis_off()

    size = 3.7, 0.85 * len(tables.variants)
    return Chart("variants", f"The {sweep.option}s", draw, size, 0.12, 0.05, 0.05)


def introduction(tables: StudyTables) -> Section:
    options, about = tables.rules._options, tables.study.about
    varied = [key for key in tables.varied if key in options]
    said = dict.fromkeys(
        about.get(key) or f"About {key}: {options[key].meaning.rstrip('.')}."
        for key in varied
        if key in about or options[key].meaning
    )
    is_pictured = about.keys() & varied and len(tables.variants) <= MANY
    is_pictured = is_pictured and "other_games" not in tables.setup
    who = f"The strongest player in this study is {tables.strongest}."
    text = " ".join([*said, *([] if tables.only or len(tables.levels) == 1 else [who])])
    return Section("", text, [_picture(tables)] if is_pictured else [])
