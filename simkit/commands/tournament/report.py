"""A tournament in words and tables."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from simkit.commands.tournament import charts
from simkit.commands.tournament.standings import MIN_BLOCKS
from simkit.commands.tournament.summary import Summary
from simkit.errors import NotEnoughData
from simkit.report import wording as w
from simkit.report.document import Section, TextTable

_LONG = 12  # rows beyond which a table starts folded, and a sentence counts instead of listing
_MOST_PAIRS = 200


def _digits(frame: pd.DataFrame) -> int:
    return w.digits_for(*(frame.ci_high - frame.ci_low))


def _score(row: Any) -> tuple[str, str]:
    """A row's mean score, and its interval."""
    width = row.score_ci_high - row.score_ci_low
    if pd.isna(width):
        return w.number(row.mean_score), w.NONE
    mean, low, high = (
        w.significant(x, width) for x in (row.mean_score, row.score_ci_low, row.score_ci_high)
    )
    return mean, f"{low} to {high}"


def whose_unfinished(summary: Summary) -> str:
    """The entrants that were in games that were cut, those with the largest share first."""
    if not summary._tally.unfinished:
        return ""
    frame = summary.standings.query("unfinished > 0")
    shares = (frame.unfinished / frame.games).sort_values(ascending=False, kind="stable")
    said = [
        f"{w.percent(share, 0 if share > 0.01 else 2)} of {frame.strategy[row]}'s"
        for row, share in shares.items()
    ]
    return f" They are {w.listed(said)} games."


def standings_table(summary: Summary) -> TextTable:
    frame, digits = summary.standings, _digits(summary.standings)
    columns = {
        "tier": [str(tier) if pd.notna(tier) else "" for tier in frame.tier],
        "strategy": list(frame.strategy),
        "win rate": [w.percent(rate, digits) for rate in frame.win_rate],
        "95% interval": [w.percent_range(r.ci_low, r.ci_high, digits) for r in frame.itertuples()],
        "fair": [w.percent(share, 0) for share in frame.fair_share],
        "ceiling": [w.percent(share, 0) for share in frame.ceiling],
        "mean score": [w.number(score) for score in frame.mean_score],
        "seats played": [f"{games:,}" for games in frame.games],
    }
    if not (frame.ceiling < 1).any():
        del columns["ceiling"]
    if summary._tally.is_by_score:
        scores = [_score(row) for row in frame.itertuples()]
        columns["mean score"], columns["95% interval"] = map(list, zip(*scores, strict=True))
        order = "tier", "strategy", "mean score", "95% interval", "win rate", "seats played"
        columns = {name: columns[name] for name in order}
    sides = summary._tally.sides
    if not sides.has_opponents:
        columns.pop("fair", None)
    if not sides.has_winners:
        del columns["win rate"]
    if summary._tally.unfinished:
        columns["unfinished"] = [f"{count:,}" for count in frame.unfinished]
    if (sides.has_teams or not sides.has_opponents) and not summary._tally.is_lineup:
        columns = {name.replace("seats played", "games"): cells for name, cells in columns.items()}
    return TextTable(list(columns), list(zip(*columns.values(), strict=True)), text_columns=(1,))


def head_to_head_table(summary: Summary) -> TextTable:
    grid = charts.matrix(summary, summary.head_to_head, "opponent", "ahead")
    rows = [
        [f"{place} {label}", *("" if pd.isna(rate) else w.percent(rate) for rate in rates)]
        for place, (label, rates) in enumerate(grid.iterrows(), 1)
    ]
    return TextTable(["ahead of", *map(str, range(1, len(grid) + 1))], rows)


def seats_table(summary: Summary, intervals: bool = False) -> TextTable:
    def cell(row: pd.Series) -> str:
        bounds = f" ({w.percent_range(row.ci_low, row.ci_high)})" if intervals else ""
        return w.percent(row.win_rate) + bounds

    seats = summary.seats.groupby("strategy")
    rows = [
        [name, *map(cell, seats.get_group(name).itertuples())]
        for name in summary.standings.strategy
    ]
    return TextTable(["win rate from", *(f"seat {seat}" for seat in range(len(rows[0]) - 1))], rows)


def _merit(summary: Summary) -> tuple[str, str, str]:
    """What the first entrant does, as in "wins", "winning" and "half of its games"."""
    best, digits = summary.standings.iloc[0], _digits(summary.standings)
    if summary._tally.is_by_score:
        return "scores", "scoring", "{} points a game (95% interval {})".format(*_score(best))
    details = f"95% interval {w.percent_range(best.ci_low, best.ci_high, digits)}"
    if pd.notna(best.fair_share):
        details += f"; a fair share is {w.percent(best.fair_share, 0)}"
    if best.ceiling < 1:
        details += f", and the most possible is {w.percent(best.ceiling, 0)}"
    return "wins", "winning", f"{w.percent(best.win_rate, digits)} of its games ({details})"


def _gap(summary: Summary, frame: pd.DataFrame, row: Any) -> tuple[str, str]:
    """A difference between entrants, and its interval."""
    if not (summary._tally.is_by_score and frame is summary.differences):
        digits = _digits(frame)
        return w.points(row.difference, digits), w.points_range(row.ci_low, row.ci_high, digits)
    figures = row.difference, row.ci_low, row.ci_high
    gap, low, high = (w.signed(x, row.ci_high - row.ci_low) for x in figures)
    return gap, f"{low} to {high}"


def _ranking(summary: Summary) -> Iterator[str]:
    frame, sides = summary.standings, summary._tally.sides
    best, top, (does, doing, much) = frame.iloc[0], charts.leaders(summary), _merit(summary)
    if not sides.has_opponents and (len(frame) == 1 or summary._tally.is_lineup):
        who = best.strategy if len(frame) == 1 else f"The team of {w.listed(list(frame.strategy))}"
        yield f"{who} {does} {much}."
    elif len(frame) == 1:
        yield f"{best.strategy} played only itself, with a mean score of {best.mean_score:z.1f}."
    elif not top:
        yield f"Too few games to rank the strategies: each needs at least {MIN_BLOCKS} deals."
    elif len(top) > 1:
        others = w.listed(top[1:], 4)
        leads = f"{best.strategy} leads, {doing} {much}"
        yield f"{leads}, but the data cannot separate it from {others}."
    else:
        gap = summary.differences.iloc[0]
        yield f"{best.strategy} is the strongest here. It {does} {much}."
        size, bounds = _gap(summary, summary.differences, gap)
        # Tiers come from Holm's tests, which are a little sharper than the intervals.
        sureness = f" ({bounds})" if gap.ci_low > 0 else ", which is only just enough to tell"
        unit = "points" if summary._tally.is_by_score else "percentage points"
        yield f"{best.strategy} is {size.lstrip('+')} {unit} ahead of {gap.opponent}{sureness}."
    has_tiers = bool(top) and frame.tier.max() > 1
    if has_tiers and len(frame) > _LONG:
        yield f"The data separates the {len(frame)} strategies into {frame.tier.max()} tiers."
    elif has_tiers and len(frame) > 2:
        tiers = [w.listed(list(group)) for _, group in frame.strategy.groupby(frame.tier)]
        yield f"In tiers that the data separates: {'; then '.join(tiers)}."


def _cycles(summary: Summary) -> Iterator[str]:
    for ring in summary.cycles[:3]:
        yield f"No ranking tells the whole story: {' beats '.join([*ring, ring[0]])}."
    if not summary.cycles and len(summary.standings) > 2 and summary._tally.sides.has_opponents:
        yield "No rock-paper-scissors cycle shows in the head-to-head results."


def _strongest_neighbours(summary: Summary) -> pd.DataFrame:
    clear = summary.neighbours[summary.neighbours.significant]
    return clear.sort_values("difference", key=abs, ascending=False)


def _neighbours(summary: Summary) -> Iterator[str]:
    for row in _strongest_neighbours(summary).head(1).itertuples():
        yield (
            f"Seating matters most for {row.strategy}: it wins {100 * abs(row.difference):.1f} "
            f"percentage points {'more' if row.difference > 0 else 'less'} with {row.before} just "
            f"before it than with {row.before} in another seat."
        )


def _metagame(summary: Summary) -> Iterator[str]:
    if safe := charts.uninvadable(summary):
        yield f"At a table of {w.listed(safe)}, any newcomer wins less than its fair share."
    survivors = charts.survivors(summary).itertuples()
    left = [f"{row.strategy} ({w.percent(row.share, 0)})" for row in survivors]
    yield f"If players copy whoever wins, the population settles on {w.listed(left)}."


def findings(summary: Summary) -> list[str]:
    found: list[str] = []
    others = () if summary._tally.is_by_score else (_cycles, _neighbours, _metagame)
    for source in (_ranking, *others):
        with contextlib.suppress(NotEnoughData):
            found.extend(source(summary))
    return found


def _gaps_table(summary: Summary, frame: pd.DataFrame, other: str, header: str) -> TextTable:
    rows = [
        [
            row.strategy,
            getattr(row, other),
            *_gap(summary, frame, row),
            "yes" if row.significant else "no",
        ]
        for row in frame.head(_MOST_PAIRS).itertuples()
    ]
    folded = f"Show {len(rows)} of {len(frame)} pairs" if len(rows) > _LONG else ""
    unit = "points" if summary._tally.is_by_score and other == "opponent" else "percentage points"
    headers = ["strategy", header, unit, "interval", "clear?"]
    return TextTable(headers, rows, (0, 1), folded)


def _standings_section(summary: Summary) -> Section:
    sides = summary._tally.sides
    method = "A win rate is wins, with ties split, over seats occupied."
    if not sides.has_opponents:
        method = "There is no opponent, so strategies are compared on the same deals."
    elif sides.has_teams:
        method = "A win rate is the share of games won by a strategy's team."
    if sides.has_opponents and summary._tally.is_by_score:
        method = "The ranking goes by mean score."
    text = (
        f"{method} Intervals allow for games that share a deal. Each strategy of a tier clearly "
        "beats all in the tiers below."
    )
    return Section("", text, [charts.win_rates(summary)], [standings_table(summary)])


def _head_to_head_section(summary: Summary) -> Section:
    where = "at the same table" if summary._tally.sides.has_opponents else "on the same deal"
    text = f"How often one strategy finished ahead of another {where}, a tie counting half."
    return Section("", text, [charts.head_to_head(summary)])


def _differences_section(summary: Summary) -> Section:
    merit = "mean score" if summary._tally.is_by_score else "win rate"
    text = f"Gaps in {merit}. The intervals and verdicts hold for all pairs together at 95%."
    table = _gaps_table(summary, summary.differences, "opponent", "against")
    return Section("", text, tables=[table])


def _ratings_section(summary: Summary) -> Section:
    text = "The mean is 1500. A lead of 400 means finishing ahead ten times for each time behind."
    return Section("", text, [charts.ratings(summary)])


def _seats_section(summary: Summary) -> Section:
    text = "Every line-up plays each deal from every seat, so seats cannot bias the standings."
    if summary._tally.is_lineup and summary._tally.sides.has_teams:
        text = "The line-up moves round the table only as far as each team stays together."
    return Section("", text, tables=[seats_table(summary, intervals=True)])


def roles_table(summary: Summary) -> TextTable:
    rows = [
        [
            r.role,
            r.strategy,
            w.percent(r.win_rate),
            w.percent_range(r.ci_low, r.ci_high),
            f"{r.games:,}",
        ]
        for r in summary.roles.itertuples()
    ]
    folded = f"Show all {len(rows)} rows" if len(rows) > 3 * _LONG else ""
    return TextTable(
        ["role", "strategy", "win rate", "95% interval", "seats played"], rows, (0, 1), folded
    )


def has_roles(summary: Summary) -> bool:
    return summary._tally.sides.has_winners and len(summary.roles) > 0


def _roles_section(summary: Summary) -> Section:
    text = "To learn whether the roles are fair among equal players, run a balance study."
    return Section("", text, tables=[roles_table(summary)])


def _neighbours_section(summary: Summary) -> Section:
    text = (
        "The change in win rate when an opponent sits just before a strategy, not in another seat. "
        "Largest first; the intervals hold for all pairs together."
    )
    frame = summary.neighbours.sort_values("difference", key=abs, ascending=False)
    return Section("", text, tables=[_gaps_table(summary, frame, "before", "just after")])


def _invasion_section(summary: Summary) -> Section:
    text = "One newcomer among copies of a resident. Above its fair share, it would spread."
    return Section("", text, [charts.invasion(summary)])


def _mix_section(summary: Summary) -> Section:
    text = "Replicator dynamics on the measured win rates of every possible table."
    return Section("", text, [charts.mix(summary)])


def _figures_section(summary: Summary) -> Section:
    frame = summary.standings
    names = [name for name in frame if name.startswith("mean_") and name != "mean_score"]
    headers = [n.removeprefix("mean_").replace("_ms", " (min:s)").replace("_", " ") for n in names]
    rows = [
        [row.strategy, *((w.clock if n.endswith("_ms") else w.number)(row[n]) for n in names)]
        for _, row in frame.iterrows()
    ]
    return Section(
        "", "Means for one seat of one game.", tables=[TextTable(["strategy", *headers], rows)]
    )


def sections(summary: Summary) -> tuple[list[Section], list[str]]:
    """Those that the run can support, and why it cannot support the others."""
    makers: dict[str, Callable[[Summary], Section]] = {
        "Standings": _standings_section,
        "Head to head": _head_to_head_section,
        "Differences": _differences_section,
        "Ratings": _ratings_section,
        "Seats": _seats_section,
        "Who sits just before you": _neighbours_section,
        "Invasion": _invasion_section,
        "The mix that survives": _mix_section,
    }
    if not summary._tally.sides.has_opponents:
        makers = dict(list(makers.items())[: 1 if summary._tally.is_lineup else 4])
    elif summary._tally.is_by_score:  # the others go by who finishes ahead
        makers = {title: makers[title] for title in ("Standings", "Differences", "Seats")}
    if has_roles(summary):
        makers["Roles"] = _roles_section
    if summary._tally.has_figures:
        makers["How the games went"] = _figures_section
    made, lacks = [], []
    for title, make in makers.items():
        try:
            section = make(summary)
            made.append(Section(title, section.text, section.charts, section.tables))
        except NotEnoughData as reason:
            lacks.append(str(reason))
    return made, list(dict.fromkeys(lacks))
