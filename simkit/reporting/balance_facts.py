"""A balance study in plain words. Every sentence is put together from its tables."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from simkit.analysis.balance import DEPENDS, HOLDS, Tables
from simkit.analysis.metrics import MATTERS, NEGLIGIBLE, SMALL, UNCLEAR
from simkit.core.study import EDGE, NUMBER, Metric
from simkit.reporting import wording as w

_MOST_COMPARISONS = 8


def name(tables: Tables, variant: str) -> str:
    return tables._study.names.get(variant, variant)


def capital(words: str) -> str:
    """Labels that users typed, such as `start=1`, keep their case."""
    return (
        words
        if "=" in words.split()[0] or "." in words.split()[0]
        else words[0].upper() + words[1:]
    )


def amount(metric: Metric, value: float) -> str:
    if metric.unit == NUMBER:
        return w.number(value, 2)
    return f"{w.points(value)} points" if metric.unit == EDGE else w.percent(value)


def change(metric: Metric, value: float) -> str:
    return f"{value:+z,.2f}" if metric.unit == NUMBER else w.points(value)


def bounds(metric: Metric, row: Any) -> str:
    return f"{change(metric, row.ci_low)} to {change(metric, row.ci_high)}"


def top_rows(tables: Tables, frame: pd.DataFrame) -> pd.DataFrame:
    """The rows of the best skill; in a partial study, of the best one so far."""
    return frame[
        frame.skill == (tables._top if tables._top in set(frame.skill) else frame.skill.iloc[-1])
    ]


def _fairer(tables: Tables, row: Any) -> str:
    """An edge from the seating is fair at zero. Say which is nearer only where that is sure."""
    if row.metric in {metric.name for metric in tables._study.metrics} and row.verdict == MATTERS:
        cells = tables.metrics.set_index(["variant", "players", "skill", "metric"])
        if (
            tables._metrics[row.metric].unit == EDGE
            and (row.a, row.players, row.skill, row.metric) in cells.index
        ):
            sides = [cells.loc[v, row.players, row.skill, row.metric] for v in (row.a, row.b)]
            for near, far, variant in ((*sides, row.a), (*sides[::-1], row.b)):
                if max(-near.ci_low, near.ci_high) < max(far.ci_low, -far.ci_high):
                    return f", so by this measure {name(tables, variant)} is fairer"
    return ""


def _in_short(tables: Tables, rows: pd.DataFrame) -> str:
    groups: dict[str, list[str]] = {}
    for metric in tables._study.headlines:
        if verdicts := set(rows.verdict[rows.metric == metric]):
            settled = "do not differ enough to matter in" if UNCLEAR not in verdicts else None
            kind = "differ enough to matter in" if MATTERS in verdicts else settled
            titles = groups.setdefault(kind or "cannot yet be told apart in", [])
            titles.append(tables._metrics[metric].title)
    clauses = "; they ".join(f"{kind} {w.listed(titles)}" for kind, titles in groups.items())
    a, b = name(tables, rows.a.iloc[0]), name(tables, rows.b.iloc[0])
    return f"In short, among {rows.skill.iloc[0]} players, {a} and {b} {clauses}."


def _headline(tables: Tables, rows: pd.DataFrame) -> str:
    """One metric of one comparison, at each player count."""
    metric, clauses = tables._metrics[rows.metric.iloc[0]], []
    for row in rows.itertuples():
        verdict = {
            MATTERS: "a real difference, big enough to matter",
            SMALL: "a real difference, but too small to matter",
            NEGLIGIBLE: "no difference that matters",
        }.get(row.verdict, "too few games to tell")
        clauses.append(
            f"{amount(metric, row.value_a)} in {name(tables, row.a)} and "
            f"{amount(metric, row.value_b)} in {name(tables, row.b)}{_with_players(tables, row)} "
            f"({verdict}{_fairer(tables, row)})"
        )
    caveats = _robustness(tables, metric.name) + _other_skills(tables, rows)
    return f"{capital(metric.title)} is {', and '.join(clauses)}.{caveats}"


def _with_players(tables: Tables, row: Any) -> str:
    return f" with {row.players} players" if len(tables._setup["player_counts"]) > 1 else ""


def _robustness(tables: Tables, metric: str) -> str:
    frame = tables.readings[tables.readings.metric == metric]
    if frame.empty:
        return ""
    if (frame.finding == HOLDS).all():
        return f" That holds under all {frame.reading.nunique()} other readings of the rules."
    if (frame.finding == DEPENDS).any():
        against = list(frame.reading[frame.agrees == "no"].unique())
        return f" That depends on the reading of the rules: it changes with {w.listed(against, 2)}."
    return " More games are needed to tell whether that holds under other readings of the rules."


def _other_skills(tables: Tables, stated: pd.DataFrame) -> str:
    def outcome(frame: pd.DataFrame) -> pd.Series:
        frame = frame[frame.verdict != UNCLEAR].set_index(["b", "players"])
        return (frame.verdict == MATTERS) * ((frame.difference > 0) * 2 - 1)

    rows = tables.differences[tables.differences.metric == stated.metric.iloc[0]]
    unlike = [
        skill
        for skill, found in rows.groupby("skill", sort=False)
        if (outcome(found) - outcome(stated)).abs().sum()
    ]
    return f" Among {w.listed(unlike)} players the answer is different." if unlike else ""


def _what_matters(tables: Tables, rows: pd.DataFrame, first: str) -> str:
    """One comparison in a sentence, largest differences first."""
    row = rows.iloc[0]
    single = rows[[not tables._metrics[metric].family for metric in rows.metric]]
    big = single[single.verdict == MATTERS]
    big = big.iloc[(-big.difference.abs() / big.threshold.clip(1e-12)).argsort(kind="stable")]
    big = pd.concat(
        [
            big[big.metric.isin(tables._study.headlines)],
            big[~big.metric.isin(tables._study.headlines)],
        ]
    )
    clauses = [
        f"{metric.title} goes from {amount(metric, r.value_a)} to {amount(metric, r.value_b)}"
        for r in big.head(3).itertuples()
        for metric in [tables._metrics[r.metric]]
    ]
    start = (
        f"From {name(tables, row.a)} to {name(tables, row.b)}{_with_players(tables, row)}, {first}"
    )
    if not clauses:
        unsure = (~single.verdict.isin([SMALL, NEGLIGIBLE])).sum()
        return f"{start}no metric is shown to change enough to matter" + (
            f"; {unsure} need more games to tell." if unsure else "."
        )
    rest = f" {len(big) - 3} more of the metrics change enough to matter." if len(big) > 3 else ""
    return f"{start}{w.listed(clauses)}.{rest}"


def _comparisons(tables: Tables) -> Iterator[str]:
    if tables.differences.empty:
        return
    rows = top_rows(tables, tables.differences)
    if rows.b.nunique() == 1:
        is_headline = rows.metric.isin(tables._study.headlines)
        yield _in_short(tables, rows)
        for _, group in rows[is_headline].groupby("metric", sort=False):
            yield _headline(tables, group)
        for _, group in rows[~is_headline].groupby("players"):
            yield _what_matters(tables, group, "beyond that, ")
        return
    groups = list(rows.groupby(["b", "players"], sort=False))
    yield from (_what_matters(tables, group, "") for _, group in groups[:_MOST_COMPARISONS])
    if len(groups) > _MOST_COMPARISONS:
        yield f"{len(groups) - _MOST_COMPARISONS} more comparisons are in the tables."
    yield f"These figures are for tables of {rows.skill.iloc[0]} players."


def _fairness(tables: Tables) -> Iterator[str]:
    """Each variant by itself. Its interval decides what may be said."""
    rows = top_rows(tables, tables.metrics)
    rows = rows[rows.metric == "leader_edge"] if tables._study.states_fairness else rows[:0]
    cells = tables.metrics.set_index(["variant", "players", "skill", "metric"])
    widths = (cells.ci_high - cells.ci_low).to_dict()
    for row in rows[:_MOST_COMPARISONS].itertuples():
        fair, cell = 1 / row.players, (row.variant, row.players, row.skill)
        if all(widths.get((*cell, m), 1) < 1e-9 for m in ("leader_edge", "moves", "mean_score")):
            yield (
                f"In {name(tables, row.variant)}, every game among {row.skill} players went the "
                "same way, so its figures are those of one game. Let them break ties with `rng`."
            )
            continue
        verdict = (
            "helps" if row.ci_low > 0 else "hurts" if row.ci_high < 0 else "is not shown to matter"
        )
        yield (
            f"In {name(tables, row.variant)}, moving first {verdict}: among {row.players} "
            f"{row.skill} players it wins {w.percent(fair + row.value)} of rounds (95% interval "
            f"{w.percent_range(fair + row.ci_low, fair + row.ci_high)}), where {w.percent(fair)} "
            "would be fair."
        )


def _sweep(tables: Tables) -> Iterator[str]:
    frame, sweep = tables.extremes, tables._study.sweep
    if sweep and len(frame):
        best = frame[frame.players == frame.players.max()].drop_duplicates("kind")
        found = [
            f"the {row.kind} is {row[sweep.option]} ({metric.title}: {amount(metric, row.value)})"
            for _, row in best.iterrows()
            for metric in [tables._metrics[row.metric]]
        ]
        count, players = tables.layouts[sweep.option].nunique(), frame.players.max()
        yield f"Of {count} screened {sweep.option}s with {players} players, {w.listed(found)}."


def exchange(tables: Tables) -> Iterator[str]:
    handicap, rate, frame = tables._study.handicap, tables.exchange_rate, tables.handicaps
    if not (handicap and len(frame)):
        return
    rival = tables._setup["entrants"][tables._setup["top_skill"] - 1]["label"]
    if rate:
        yield (
            f"Against {rival}, playing like {tables._top} is worth {rate.value:.0f} "
            f"{handicap.unit} of {handicap.what} (95% interval {rate.ci_low:.0f} to "
            f"{rate.ci_high:.0f}): slowed by that much, it wins only its fair share."
        )
    else:
        yield (
            f"No exchange rate was found: {tables._top}'s edge over {rival} does not fall through "
            f"zero between 0 and {frame.amount.max()} {handicap.unit} of extra {handicap.what}."
        )


def findings(tables: Tables) -> list[str]:
    guesses = [option for option, _, _, why in tables.rules._rows() if why]
    caveat = [f"All of this rests on assumed rules for: {w.listed(guesses)}."] if guesses else []
    return [*exchange(tables), *_fairness(tables), *_comparisons(tables), *_sweep(tables), *caveat]
