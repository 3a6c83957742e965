"""A plot that can be drawn on a user's axes, saved, or put in a page."""

import contextlib
import io
import textwrap
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from simkit.report.progress import in_notebook
from simkit.report.wording import short_labels

if TYPE_CHECKING:
    import matplotlib.axes
    import matplotlib.figure

# Named in quotes, since matplotlib takes long to import and most calls draw nothing.
Axes: TypeAlias = "matplotlib.axes.Axes"
Figure: TypeAlias = "matplotlib.figure.Figure"

# Okabe and Ito's palette, which people with any common colour blindness can tell apart.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#7F7F7F", "#B8A900")
INK, GREY = "#222222", "#aaaaaa"
FORMATS = ("png", "svg", "pdf")

_DPI = 110
_PHONE, _PHONE_LABELS = 3.7, 1.25  # inches: a plot's width, and the most of that for its labels
_WIDE_FONTS = ("Noto Sans CJK JP", "PingFang SC", "Hiragino Sans", "Microsoft YaHei", "Yu Gothic")


@cache
def _fonts() -> list[str]:
    from matplotlib.font_manager import fontManager

    installed = {font.name for font in fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _WIDE_FONTS if name in installed), "sans-serif"]


@contextlib.contextmanager
def _styled(size: float = 10) -> Iterator[None]:
    import matplotlib

    style: Any = {
        "text.parse_math": False,  # a label such as $a_b$ is text
        "text.usetex": False,
        "font.family": _fonts(),
        "font.size": size,
        "svg.fonttype": "none",
        "svg.hashsalt": "simkit",
    }
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def inches(labels: Sequence[str]) -> float:
    """About the width of the longest label, once shortened."""
    widths = (
        sum(1.7 if ord(c) > 0x2E80 else 1.3 if c.isupper() else 1 for c in label)
        for label in short_labels(labels)
    )
    return 0.085 * max(widths, default=0)


def _wrapped(words: str, room: float, size: float, weight: str = "normal") -> list[str]:
    """Lines that each fit into so many inches, in a font of this size."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    def width(line: str) -> float:
        font = FontProperties(family=_fonts(), size=size, weight=weight)
        wide = sum(ord(letter) > 0x2E80 for letter in line)  # their font may be the browser's alone
        return (
            text_to_path.get_text_width_height_descent(line, font, False)[0] + wide * size / 2
        ) / 72

    letters = max(len(words), 1)
    while (widest := max(map(width, lines := textwrap.wrap(words, letters)), default=0)) > room:
        letters = max(1, min(letters - 1, int(max(map(len, lines)) * room / widest) + 1))
    return lines


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    """States what the plot shows to be so."""
    draw: Callable[[Axes], None]
    size: tuple[float, float] = (6.2, 3.2)
    """Of the plotting area, in inches."""
    left: float = 0.9
    bottom: float = 0.65
    right: float = 0.3
    """Beyond an inch, it holds a legend."""
    narrows: bool = True
    """Whether a phone gets a layout of its own. Otherwise the plot is only scaled."""

    def _lay_out(self, figure: Figure) -> Figure:
        """Margins are worked out here: matplotlib's layout engines would double the time."""
        width = self.left + self.size[0] + self.right
        title = _wrapped(self.title, width - 0.3, 11, "bold")
        height = self.bottom + self.size[1] + 0.3 + 0.2 * len(title)
        figure.set_size_inches(width, height)
        box = self.left / width, self.bottom / height, self.size[0] / width, self.size[1] / height
        figure.suptitle(
            "\n".join(title), x=0.12 / width, y=1 - 0.1 / height, ha="left", size=11, weight="bold"
        )
        self._fill(ax := figure.add_axes(box))
        if "\n" not in (label := ax.get_xlabel()):
            room = self.size[0] + 2 * min(self.left, self.right) - 0.1
            ax.xaxis.label.set_text("\n".join(_wrapped(label, room, 10)))
        return figure

    def _fill(self, ax: Axes) -> None:
        ax.spines[["top", "right"]].set_visible(False)
        self.draw(ax)

    def figure(self, ax: "Axes | None" = None) -> Figure:
        """Draw on `ax`, or on a new pyplot figure."""
        if ax is not None:
            with _styled():
                self._fill(ax)
                ax.set_title(textwrap.fill(self.title, 50), loc="left", size=10, weight="bold")
            return ax.figure.figure
        from matplotlib import pyplot

        # A first figure starts the backend, whose settings the end of `_styled` would undo.
        figure = pyplot.figure(dpi=_DPI)
        with _styled():
            self._lay_out(figure)
        if in_notebook():
            vars(figure)["_ipython_display_"] = partial(_show_once, figure)
        return figure

    @cached_property
    def _offscreen(self) -> Figure:
        from matplotlib.figure import Figure

        return self._lay_out(Figure(dpi=_DPI))

    def render(self, format: str) -> bytes:
        output = io.BytesIO()
        options: dict[str, Any] = {"metadata": {"Date": None}} if format == "svg" else {}
        with _styled():
            self._offscreen.savefig(output, format=format, **options)
        return output.getvalue()

    def for_phone(self) -> bytes:
        """As SVG, with text that is readable at that width. The legend goes below."""
        from matplotlib.backends.backend_svg import FigureCanvasSVG
        from matplotlib.figure import Figure

        left, output = min(self.left, _PHONE_LABELS), io.BytesIO()
        width, height = min(self.size[0], _PHONE - left - 0.15), self.size[1]
        if self.left > left:  # labels may take two lines
            height *= 1.2
        FigureCanvasSVG(figure := Figure(figsize=(_PHONE, height), dpi=72))  # to measure as SVG
        with _styled(9):
            self._fill(ax := figure.add_axes((left / _PHONE, 0, width / _PHONE, 1)))
            title = "\n".join(_wrapped(self.title, _PHONE - 0.1, 10, "bold"))
            figure.text(0, 1 + 0.14 / height, title, size=10, weight="bold", va="bottom")
            ax.xaxis.label.set_text(textwrap.fill(ax.get_xlabel(), int(14.5 * width)))
            if self.left > left:
                labels = [textwrap.fill(label.get_text(), 18) for label in ax.get_yticklabels()]
                ax.set_yticks(ax.get_yticks(), labels, size=8)
            if self.right > 1 and (legend := ax.get_legend()):
                legend.set_bbox_to_anchor((0, -(self.bottom + 0.1) / height))
            used = figure.get_tightbbox().padded(0.04)  # "tight" would draw it all twice
            figure.savefig(output, format="svg", bbox_inches=used, metadata={"Date": None})
        return output.getvalue()


def _show_once(figure: Figure) -> None:
    """A figure that is a cell's value would otherwise appear again when the cell ends."""
    from IPython.display import Image, display
    from matplotlib import pyplot

    output = io.BytesIO()
    figure.savefig(output, format="png")
    pyplot.close(figure)
    display(Image(output.getvalue()))


def intervals_chart(
    name: str,
    title: str,
    labels: Sequence[str],
    estimates: np.ndarray,
    colours: Sequence[str],
    axis: str,
    write: Callable[[float], str],
    reference: tuple[float, str] | None = None,
    bars: bool = False,
    ceilings: np.ndarray | None = None,
) -> Chart:
    """A row for each label. `estimates` has the columns value, low and high."""

    def draw(ax: Axes) -> None:
        value, low, high = estimates.T
        rows = np.arange(len(labels))
        if bars:
            ax.barh(rows, value, 0.68, color=colours)
        else:
            ax.scatter(value, rows, 45, colours, zorder=3)
        ax.hlines(rows, low, high, INK, linewidth=1.6)
        marks = [] if reference is None else [reference[0]]
        if reference is not None:
            ax.axvline(reference[0], color=INK, linestyle="--", linewidth=0.9, label=reference[1])
        if ceilings is not None:
            ax.scatter(ceilings, rows, 200, INK, marker="|", label="ceiling")
            marks += ceilings.tolist()
        ends = [*low, *high, *marks, *([0] if bars else [])]
        least, span = np.nanmin(ends), (np.nanmax(ends) - np.nanmin(ends)) or 1
        ax.set_xlim(least - (0 if bars else 0.05 * span), least + 1.14 * span)
        backing = {"facecolor": "white", "linewidth": 0, "pad": 0.6}
        for row in rows[~np.isnan(value)]:
            ax.text(high[row] + 0.02 * span, row, write(value[row]), va="center", bbox=backing)
        ax.set_yticks(rows, short_labels(labels), parse_math=False)
        ax.set_ylim(len(rows) - 0.4, -1.3 if marks else -0.6)
        ax.locator_params("x", nbins=6)
        ax.set_xlabel(axis)
        if marks:
            compact = {"fontsize": 9, "markerscale": 0.6, "frameon": False, "borderaxespad": 0}
            ax.legend(loc="upper right", ncols=2, **compact)

    height = (0.34 if len(labels) <= 15 else 0.24) * len(labels) + 0.5
    return Chart(
        name, title, draw, (5.6, height), inches(labels) + 0.35, 0.8 if len(axis) > 70 else 0.65
    )


def grid_chart(
    name: str, title: str, labels: Sequence[str], values: np.ndarray, centre: float, across: str
) -> Chart:
    """Percentages by row and column label: blue above `centre`, red below, grey where missing."""
    side = min(max(0.62 * len(labels), 2.6), 5.5) if len(labels) <= 12 else 0.2 * len(labels)

    def draw(ax: Axes) -> None:
        above, below = (values - centre) / (100 - centre), (values - centre) / centre
        shade = np.where(values > centre, above, below)
        ax.set_facecolor("#dddddd")
        edges = np.arange(len(labels) + 1) - 0.5
        cells = ax.pcolormesh(edges, edges, shade, cmap="RdBu", vmin=-1.15, vmax=1.15)
        ax.invert_yaxis()
        short, ticks = short_labels(labels), range(len(labels))
        slant: Any = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(ticks, short, parse_math=False, **slant)
        ax.set_yticks(ticks, short, parse_math=False)
        ax.set_xlabel(across)
        if len(labels) > 12:
            key = ax.figure.colorbar(cells, cax=ax.inset_axes((1.02, 0.3, 0.02, 0.4)))
            key.set_ticks([-1, 0, 1], labels=["0%", f"{centre:.0f}%", "100%"])
            return
        cell = 72 * ax.bbox.width / ax.figure.dpi / len(labels)  # in points
        look: Any = {"ha": "center", "va": "center", "size": min(10, cell / 2.2)}
        for row, column in np.argwhere(~np.isnan(values)):
            ink, written = "white" if abs(shade[row, column]) > 0.6 else INK, values[row, column]
            ax.text(column, row, f"{written:.0f}" + ("%" if cell > 30 else ""), color=ink, **look)

    room = inches(labels)
    margins = room + 0.35, 0.72 * room + 0.6, 0.9
    return Chart(
        name, title, draw, (side, side), *margins, narrows=len(labels) <= 12 and room < 1.6
    )
