"""What a balance study found beyond its three answers, the most striking first."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from simkit.commands.balance.answers import KINDS, Answers
from simkit.commands.balance.contest import FAIRNESS, FIRST_METRICS, METRICS, SKILL
from simkit.commands.balance.plan import MAIN
from simkit.commands.balance.report.phrases import amount, capital, name, spoken, under
from simkit.commands.balance.tables import StudyTables
from simkit.core.options import guesses_in
from simkit.core.study import DEAL_SHARE, DEALT, SHARE
from simkit.report import wording as w
from simkit.stats.estimates import MATTERS, NEGLIGIBLE
from simkit.stats.intervals import ALPHA

_MOST = 0.8  # of a whole, which few of its parts may carry
_USUAL = {"forced_moves": 0.4, "tie_rate": 0.08, "stuck_rate": 0.2, "comeback_rate": 0.4}
"""Shares above which a designer may want to know."""
_FACTS = 3
_FEW_LEFT = 10  # a sweep has found something if it leaves under one value in so many
_AMONG_MANY = 1.6  # times a figure's own 95% interval, which then holds for a few dozen together

Fact = tuple[float, str, str]
"""By what factor it is surely out of the ordinary, what it is about, and the sentence."""


def _lopsided(tables: StudyTables) -> Iterator[Fact]:
    """A family of shares that add up to one, of which at most half carry most."""
    families = {m.family for m in tables.defined.values() if m.family and m.unit == SHARE}
    for family, key in ((family, key) for family in families for key in tables.keys(MAIN)):
        names = [metric.name for metric in tables.defined.values() if metric.family == family]
        parts = list(filter(None, map(tables.measured(key).estimate, names)))
        parts.sort(key=lambda part: -float(part.value))
        enough = np.flatnonzero(np.cumsum([part.value for part in parts]) >= _MOST)
        if len(enough) and (count := int(enough[0]) + 1) <= len(parts) / 2:
            least = float(sum(parts[1:count], parts[0]).interval(ALPHA / 100)[0])  # of many tried
            yield least * len(parts) / count, family, (
                f"Among {key.players} {key.skill} players {under(tables, key.variant)}, {count} of "
                f"the {len(parts)} {family}s decide at least {int(100 * min(least, 1))}% of how "
                "a round's scores differ."
            )  # fmt: skip


def _changes(tables: StudyTables) -> Iterator[Fact]:
    frame = tables.differences
    for row in frame[(frame.verdict == MATTERS) & (frame.skill == tables.strongest)].itertuples():
        metric, (small, large) = tables.defined[row.metric], sorted(map(abs, row[6:8]))
        is_said = metric.name in (*METRICS.values(), *FIRST_METRICS.values(), "score_sd")
        if metric.is_telling and not metric.family and not is_said:
            count = f"{row.players} " if len(tables.counts) > 1 else ""
            yield 1 + max(row.ci_low, -row.ci_high) / max(small, large / 4), metric.name, (
                f"Among {count}{row.skill} players, {metric.title} is "
                f"{spoken(metric, row.value_a)} {under(tables, row.a)}, but "
                f"{amount(metric, row.value_b)} {under(tables, row.b)}."
            )  # fmt: skip


def _extremes(tables: StudyTables) -> Iterator[Fact]:
    frame = tables.metrics[tables.metrics.skill == tables.strongest]
    for row in frame[frame.ci_low > frame.metric.map(_USUAL)].itertuples():
        metric = tables.defined[row.metric]
        yield row.ci_low / _USUAL[row.metric], metric.name, (
            f"Among {row.players} {row.skill} players {under(tables, row.variant)}, {metric.title} "
            f"is {amount(metric, row.value)}."
        )  # fmt: skip


def _striking(tables: StudyTables) -> list[str]:
    first: dict[str, str] = {}
    found = [*_lopsided(tables), *_changes(tables), *_extremes(tables)]
    for _, topic, words in sorted(found, reverse=True):
        first.setdefault(topic.replace("round_score", "score"), words)
    return list(first.values())[:_FACTS]


def deals(tables: StudyTables) -> Iterator[str]:
    """Which cards win, and where the deal decides more, at the largest table."""
    names = [metric.name for metric in tables.defined.values() if metric.family == DEALT]
    cards = tables.metrics[
        tables.metrics.metric.isin(names) & (tables.metrics.skill == tables.strongest)
    ]
    if len(tables.variants) > _FACTS or not len(cards):
        return
    players = cards.players.max()
    among = f"Among {players} {tables.strongest} players"
    for variant, rows in cards[cards.players == players].groupby("variant", sort=False):
        sure = rows[rows.value.abs() > _AMONG_MANY * (rows.ci_high - rows.value)].sort_values(
            "value"
        )
        ways = ("helps", sure[sure.value > 0][::-1]), ("hurts", sure[sure.value < 0])
        said = [f"it {how} to be dealt {_gains(own)}" for how, own in ways if len(own)]
        if said:
            yield (
                f"{among} {under(tables, str(variant))}, {'; '.join(said)}. Those are wins in 100 "
                "games, for each such card in a first hand."
            )
    frame = tables.differences
    wanted = (frame.metric == DEAL_SHARE) & (frame.skill == tables.strongest)
    for row in frame[wanted & (frame.players == players)].itertuples():
        a, b = under(tables, row.a), under(tables, row.b)
        claim = f"the deal decides more {a if row.difference > 0 else b}"
        if row.ci_low <= 0 <= row.ci_high:
            claim = f"the deal is not shown to decide more {a} or {b}"
        yield (
            f"{among}, {claim}: the cards in a hand account for {w.percent(row.value_a)} of how "
            f"a round's scores differ {a}, and {w.percent(row.value_b)} {b}."
        )


def _gains(rows: pd.DataFrame) -> str:
    said = [f"{r.metric.partition('_')[2]} ({w.points(r.value)})" for r in rows.itertuples()]
    return w.listed(said, len(said)).replace(" and ", " or ")


def without_effect(tables: StudyTables) -> Iterator[str]:
    """Each rule that changed no game: wherever it was varied, or else where it did not."""
    said: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for pair in tables.twins:
        a, b = (tables.variants[label]["rules"] for label in pair)
        said.setdefault(tuple(key for key in a if a[key] != b.get(key)), []).append(pair)
    for keys, pairs in said.items():
        if len(keys) > 1 and all((key,) in said for key in keys):
            continue
        rules = tables.variants[pairs[0][0]]["rules"]
        whys = list(dict.fromkeys(filter(None, (tables.study.ignores(rules, key) for key in keys))))
        why = f": {w.listed(whys)}" if whys else ""
        labels = list(dict.fromkeys(label for pair in pairs for label in pair))
        where = f" with {w.listed(labels, 2)}" if len(labels) < len(tables.variants) else ""
        between = f"The change from {name(tables, pairs[0][0])} to {name(tables, pairs[0][1])}"
        subject = f"Changing {w.listed(keys)}" if keys else between
        yield f"{subject} had no effect on any game{where if keys else ''}{why}."


def swept(answers: Answers, question: str, players: int) -> str:
    """The values of the swept option that may be the most extreme."""
    tables, contest = answers.tables, answers.sweeps[question, players]
    assert tables.study.sweep
    option, left, everyone = tables.study.sweep.option, contest.contenders, len(contest.field)
    among = f" for {contest.measures[0].among}" if question == SKILL else ""
    best = f"the {KINDS[question]}{among}"
    if len(left) == everyone:
        return f"With {players} players, none of the {everyone} {option}s is ruled out as {best}"
    if len(left) <= _FACTS:
        names = "; or ".join(map(tables.study.sweep.spoken, left))
        said = f"{best} of the {everyone} {option}s has {names}"
    else:
        said = f"{len(left)} of the {everyone} {option}s cannot be ruled out as {best}"
    return f"With {players} players, {said}"


def _sweeps(answers: Answers) -> Iterator[str]:
    tables, sweep = answers.tables, answers.tables.study.sweep
    for (question, players), contest in answers.sweeps.items():
        own, left = getattr(tables.rules, sweep.option if sweep else ""), contest.contenders
        if players == max(tables.counts) and len(left) < len(contest.field) / _FEW_LEFT:
            if question == SKILL and all(contest.figure(each).ci_low <= 0 for each in left):
                continue  # the player that should be better is not shown to be
            is_near = len(left) > 1 and contest.verdict == NEGLIGIBLE
            near = ", and they differ too little to matter" if is_near else ""
            ours = f"; the one that we assumed is {'among them' if own in left else 'ruled out'}"
            is_told = question == FAIRNESS and own in contest.field and [own] != left
            yield f"{swept(answers, question, players)}{near}{ours if is_told else ''}."


def exchange(tables: StudyTables) -> Iterator[str]:
    slowing, rate, frame = tables.study.slowing, tables.exchange_rate, tables.handicaps
    if not (slowing and len(frame)):
        return
    rival = tables.levels[tables.setup["top_skill"] - 1]
    if rate:
        yield (
            f"Against {rival}, playing like {tables.top} is worth {rate.value:.0f} "
            f"{slowing.unit} of {slowing.what} (95% interval {rate.ci_low:.0f} to "
            f"{rate.ci_high:.0f}): slowed by that much, it wins only its fair share. The reflexes "
            "are a model. For a handicap that can be printed on a box, run simkit handicap."
        )
    else:
        yield (
            f"No exchange rate was found: {tables.top}'s edge over {rival} does not fall through "
            f"zero between 0 and {frame.amount.max()} {slowing.unit} of extra {slowing.what}."
        )


def _upsets(tables: StudyTables) -> Iterator[str]:
    """By twice its interval, since every level is looked at under every variant."""
    frame = tables.metrics
    losers = frame[(frame.metric == "skill_edge") & (2 * frame.ci_high - frame.value < 0)]
    for row in losers[losers.skill.isin(tables.levels)].drop_duplicates("skill").itertuples():
        below = tables.levels[tables.levels.index(row.skill) - 1]
        yield (
            f"{capital(under(tables, row.variant))}, {row.skill} loses to {below}. That is a fact "
            "about those two, so it has no part in the answer about skill."
        )


def assumed(tables: StudyTables) -> Iterator[str]:
    if guesses := guesses_in(tables.rules):
        yield f"All of this rests on our guesses at these rules: {w.listed(guesses)}."


def facts(answers: Answers) -> list[str]:
    tables = answers.tables
    if tables.only:
        return [*without_effect(tables), *assumed(tables)]
    return [
        *_striking(tables),
        *deals(tables),
        *(() if tables.are_twins else without_effect(tables)),
        *_sweeps(answers),
        *exchange(tables),
        *_upsets(tables),
        *(assumed(tables) if len(tables.variants) == 1 else ()),
    ]
