"""The first screen of a balance report: its three questions, answered as one would aloud."""

import math
from collections.abc import Iterator, Sequence

from simkit.commands.balance.answers import Answers, CrossCheck
from simkit.commands.balance.contest import FAIRNESS, METRICS, SKILL, SWING, Contest
from simkit.commands.balance.plan import EFFORTS, READING
from simkit.commands.balance.report import findings
from simkit.commands.balance.report.phrases import amount, capital, name, under
from simkit.commands.balance.tables import StudyTables
from simkit.report import wording as w
from simkit.report.document import Answer
from simkit.runs import manifests
from simkit.stats.estimates import MATTERS, NEGLIGIBLE, SMALL, TINY, UNSIZED

_CLAIMS = {
    FAIRNESS: ("is fairer", "is fairest"),
    SKILL: ("rewards skill more", "rewards skill most"),
    SWING: ("is swingier", "is swingiest"),
}
_GAINS = {
    FAIRNESS: "fairness",
    SKILL: "its reward for skill",
    SWING: "bigger swings, if you want those",
}
_SIZES = {
    SMALL: ", but by too little to matter",
    UNSIZED: ", though perhaps by too little to matter",
}
_SHOWN = 3  # variants or exceptions that a sentence names


def claim(tables: StudyTables, question: str) -> str:
    return _CLAIMS[question][len(tables.variants) > 2]


def _effort(tables: StudyTables, times: float) -> str:
    games = times * tables.setup["games"]
    for level, share in EFFORTS.items():
        if share * tables.study.games >= games:
            return f"--effort {level}"
    unit = 10 ** int(math.log10(games))
    return f"--games {math.ceil(games / unit) * unit}"


def _split(answers: Answers, players: int) -> str:
    """Where ladders name different winners."""
    first = {each.winner: each for each in answers.by_ladder(players)[::-1] if each.winner}
    sides = [f"{name(answers.tables, v)} for {c.measures[0].among}" for v, c in first.items()]
    return (
        f"too close to call, as the ladders disagree: {w.listed(sides)}" if len(sides) > 1 else ""
    )


def _outcome(answers: Answers, players: int, contest: Contest, times: float) -> str:
    tables, left = answers.tables, contest.contenders
    if contest.winner:
        size = _SIZES.get(contest.verdict, "")
        return f"{name(tables, contest.winner)} {claim(tables, contest.question)}{size}"
    if contest.question == SKILL and (split := _split(answers, players)):
        return split
    close = "too close to call"
    if len(left) < len(contest.field):
        close += f" between {w.listed([name(tables, variant) for variant in left], 4)}"
    if contest.verdict == NEGLIGIBLE:
        return f"{close}, and too close to matter"
    return f"{close} ({_effort(tables, times)} should settle it)"


def _verdict(answers: Answers, contests: dict[int, Contest]) -> str:
    times = max((c.effort_needed for c in contests.values() if _is_open(c)), default=0)
    said = {n: _outcome(answers, n, contest, times) for n, contest in contests.items()}
    if len(set(said.values())) == 1:
        return next(iter(said.values()))
    reverses = len({contest.winner for contest in contests.values()} - {None}) > 1
    clauses = [f"with {players} players, {words}" for players, words in said.items()]
    return ("it reverses with the number of players: " if reverses else "") + "; ".join(clauses)


def _is_open(contest: Contest) -> bool:
    return not contest.winner and contest.verdict != NEGLIGIBLE


def _figures(tables: StudyTables, contest: Contest, who: str) -> str:
    """Of all variants, or of many, those at the two ends."""
    ends = contest.ranked[:: len(contest.field) - 1 or 1]
    shown = list(contest.field) if len(contest.field) <= _SHOWN else ends
    figures, fair = list(map(contest.signed, shown)), contest.fair_share(shown[0])
    reach = max(f.ci_high - f.value for f in figures)
    is_mixed = any(abs(contest.fair_share(variant) - fair) > 5e-4 for variant in shown)

    def listed(values: Sequence[str], unit: str = "") -> str:
        places = [f" {under(tables, v)}" if len(contest.field) > 1 else "" for v in shown]
        return w.listed([f"{x}{'' if i else unit}{places[i]}" for i, x in enumerate(values)])

    each = "each " if len(shown) > 1 else ""
    if contest.question == SWING:
        spreads = listed([w.number(f.value, 2) for f in figures], " points")
        return f"{who}, a round's score typically strays {spreads} ({each}±{reach:.2f})"
    if is_mixed and contest.question == SKILL:
        gains = listed([w.percent(f.value) for f in figures], " of the most that it could")
        return f"{who}, the better player gains {gains} ({each}±{100 * reach:.1f})"
    if is_mixed:
        edges = listed([w.points(f.value) for f in figures], " percentage points")
        return f"{who}, the first mover's edge is {edges} ({each}±{100 * reach:.1f})"
    scale = 1 - fair if contest.question == SKILL else 1
    sides, subject, unit = manifests.sides_of(tables.setup), "the better player wins", "games"
    if contest.question == FAIRNESS:
        subject = "the first mover's team wins" if sides.has_teams else "the first mover wins"
        unit = "games" if sides.has_outcome else "rounds"
    elif not tables.has_opponents:
        subject, unit = "the better player does better on", "deals"
    rates = listed([w.percent(fair + scale * f.value) for f in figures], f" of {unit}")
    mark = f"a fair share is {w.percent(fair)}" if tables.has_opponents else "a tie counts half"
    return f"{who}, {subject} {rates} ({each}±{100 * scale * reach:.1f}; {mark})"


def _among(contest: Contest, level: str) -> str:
    counts = set(contest.field.values())
    return f"among {min(counts)} {level} players" if len(counts) == 1 else f"among {level} players"


def _who(answers: Answers, contest: Contest) -> str:
    if contest.question != SKILL:
        return _among(contest, answers.tables.strongest)
    count, counts = len(contest.measures), set(contest.field.values())
    ladders = f"Averaged over {count} ways to seat one better player among weaker ones"
    if not answers.tables.has_opponents:
        ladders = f"Averaged over {count} pairs of a better and a weaker player"
    if count == 1:
        ladders = f"For {contest.measures[0].among}"
    if not answers.untuned:
        pairs = w.listed([measure.among for measure in contest.measures], _SHOWN)
        ladders = f"For {pairs}, which may suit one set of rules better than another"
    return ladders + (f", with {min(counts)} players" if len(counts) == 1 else "")


def _where(tables: StudyTables, check: CrossCheck) -> str:
    if check.contest.question == SKILL:
        return f"with {name(tables, check.reading)}" if check.reading else f"for {check.level}"
    if check.reading and check.level == tables.strongest:
        return f"with {name(tables, check.reading)}"
    return _among(check.contest, check.level) + (
        f" with {name(tables, check.reading)}" if check.reading else ""
    )


def _exceptions(answers: Answers, question: str) -> str:
    """What reverses an answer, or where there is none, what gives one."""
    tables, named = answers.tables, {c.winner for c in answers.contests[question].values()} - {None}
    found = [
        check
        for check in answers.checks(question)
        if check.contest.winner not in named and check.contest.verdict != SMALL
        if named or check.reading or question != SKILL
    ]
    if not found:
        is_tried = len(tables.levels) > 1 or bool(tables.keys(READING))
        return "Nothing else that was tried is shown to reverse it." if named and is_tried else ""
    first, *rest = sorted(found, key=lambda c: (bool(c.reading), -c.contest.lead[0]))
    places = list(dict.fromkeys(_where(tables, check) for check in (first, *rest)))
    if named and (first.reading or question == SKILL):
        return f"It reverses {w.listed(places, _SHOWN)}."
    winner = f"{name(tables, str(first.contest.winner))} {claim(tables, question)}"
    place = places.pop(0)
    figures = _figures(tables, first.contest, "").removeprefix(", ")
    is_flipped = bool(answers.contests[question].get(first.players, first.contest).winner) and named
    start = f"It reverses {place}, where {winner}" if is_flipped else f"But {place}, {winner}"
    more = " It also reverses {}." if named else " There is also a difference {}."
    return f"{start}: {figures}." + (more.format(w.listed(places, _SHOWN)) if places else "")


def _roles(answers: Answers) -> str:
    tables, gaps = answers.tables, answers.uneven_roles
    if not gaps:
        return ""
    places = list(dict.fromkeys(under(tables, gap.variant) for gap in gaps))
    where = f" {w.listed(places, _SHOWN)}" if len(tables.variants) > 1 else ""
    worst, most = gaps[0], f"most {places[0]}, " if len(places) > 1 else ""
    return (
        f" The roles are uneven{where}: {most}a seat wins {w.percent(worst.best_rate)} of games as "
        f"{worst.best}, and {w.percent(worst.worst_rate)} as {worst.worst} (a gap of at least "
        f"{100 * worst.least:.1f} percentage points)."
    )


def _other_seats(answers: Answers) -> str:
    """The question of fairness looks only at the first mover."""
    return _seats(answers) + _roles(answers)


def _difficulty(tables: StudyTables) -> Answer:
    """In place of fairness, where there is no opponent."""
    frame = tables.metrics[tables.metrics.skill == tables.strongest]
    metric = tables.defined[tables.result_metric]
    rows = frame[frame.metric == metric.name].sort_values("value", kind="stable")
    said = [
        amount(metric, row.value)
        + (f" {under(tables, row.variant)}" if len(rows) > 1 else "")
        + f" ({amount(metric, row.ci_low)} to {amount(metric, row.ci_high)})"
        for row in (rows if len(rows) <= _SHOWN else rows.iloc[[0, -1]]).itertuples()
    ]
    figures = w.listed(said) if len(rows) <= _SHOWN else "from {} to {}".format(*said)
    return Answer("How hard is it?", f"For {tables.strongest}, {metric.title} is {figures}.", "")


def _seats(answers: Answers) -> str:
    tables, rows = answers.tables, answers.uneven
    if rows.empty:
        return ""
    row, places = rows.loc[rows.ci_low.idxmax()], [under(tables, v) for v in rows.variant.unique()]
    where = f" {w.listed(places, _SHOWN)}" if len(tables.variants) > 1 else ""
    return (
        f" The other seats are uneven{where}: the best wins {'up to ' if len(rows) > 1 else ''}"
        f"{100 * row.value:.1f} percentage points more often than the worst "
        f"({100 * row.ci_low:.1f} to {100 * row.ci_high:.1f})."
    )


def _compared(answers: Answers, question: str) -> Answer:
    tables, contests = answers.tables, answers.contests[question]
    asked = f"Which {claim(tables, question)}?"
    if _are_twins(tables):
        why = next(findings.without_effect(tables)) if question == FAIRNESS else ""
        return Answer(asked, "None of them: every game went the same way.", why)
    telling = max(contests.values(), key=lambda c: (bool(c.winner), max(c.field.values())))
    figures = capital(_figures(tables, telling, _who(answers, telling)))
    detail = f"{figures}. {_exceptions(answers, question)}".strip()
    if question == FAIRNESS and (others := _other_seats(answers)):
        return Answer(asked, f"For the first mover, {_verdict(answers, contests)}.{others}", detail)
    return Answer(asked, f"{capital(_verdict(answers, contests))}.", detail)


def _alone(answers: Answers, question: str) -> Answer:
    """Where there is nothing to compare."""
    tables, contest = answers.tables, [*answers.contests[question].values()][-1]
    (_, low, high), least = contest.signed(*contest.field), contest.least
    detail = f"{capital(_figures(tables, contest, _who(answers, contest)))}."
    if question == SWING:
        return Answer("How swingy is it?", detail, "")
    if question == SKILL:
        said = "Yes." if low >= least else f"Yes{_SIZES[UNSIZED]}."
        said = "Hardly." if high <= least else said if low > 0 else "It is not shown to."
        return Answer("Does it reward skill?", said, detail)
    if high - low < TINY and tables.is_scripted:
        detail += " Every game went the same way, so let the players break ties with `rng`."
    effect = "helps" if low > 0 else "hurts"
    if others := _other_seats(answers):
        said = f"No.{others}"
    elif max(-low, high) <= least:
        said = "Yes: moving first makes too little difference to matter."
    elif low <= 0 <= high:
        times = max(2, ((high - low) / max(least, TINY)) ** 2)
        said = f"Too close to call ({_effort(tables, times)} should settle it)."
    elif max(low, -high) >= least:
        said = f"No: moving first {effect}."
    else:
        said = f"Not quite: moving first {effect}{_SIZES[UNSIZED]}."
    return Answer("Is it fair?", said, detail)


def _choice(answers: Answers) -> Answer:
    """By what surely matters at some size of table, and is not shown otherwise at another."""
    tables, reasons = answers.tables, dict[str, list[str]]()
    for question, each in answers.contests.items():
        for winner in {c.winner for c in each.values() if c.winner and c.verdict == MATTERS}:
            if all(winner in contest.contenders for contest in each.values()):
                reasons.setdefault(winner, []).append(_GAINS[question])
    every = [contest for each in answers.contests.values() for contest in each.values()]
    unfair = [*answers.uneven.variant, *(gap.variant for gap in answers.uneven_roles)]
    uneven = [name(tables, variant) for variant in dict.fromkeys(unfair)]
    if 0 < len(uneven) < len(tables.variants):
        what = "roles" if answers.uneven.empty else "seats"
        said = f"For fairness, not {w.listed(uneven, _SHOWN)}, where the {what} are uneven"
    elif _are_twins(tables):
        said = "It does not matter"
    elif reasons:
        offers = [
            f"{name(tables, variant)} for {w.listed(why)}" for variant, why in reasons.items()
        ]
        said = capital(", or ".join(offers))
    elif all(c.verdict in (SMALL, NEGLIGIBLE) for c in every) and not _some_are_out(every):
        said = "Among the strongest players, it does not matter by these measures"
    elif _some_are_out(every) or any(contest.verdict == MATTERS for contest in every):
        said = "No single one stands out, so pick among those named above"
    else:
        said = "Among the strongest players, nothing is yet shown to matter enough to choose by"
    return Answer("Which should you choose?", f"{said}.", "".join(findings.assumed(tables)))


def _are_twins(tables: StudyTables) -> bool:
    return len(tables.twins) == math.comb(len(tables.variants), 2)


def _some_are_out(contests: Sequence[Contest]) -> bool:
    return any(2 < len(contest.field) > len(contest.contenders) for contest in contests)


def answered(answers: Answers) -> Iterator[Answer]:
    is_alone = len(answers.tables.variants) == 1
    for question, contests in answers.contests.items():
        asked = f"Which {claim(answers.tables, question)}?"
        if contests:
            yield (_alone if is_alone else _compared)(answers, question)
        elif question == FAIRNESS and not answers.tables.has_opponents:
            yield _difficulty(answers.tables)
        elif METRICS[question] not in answers.tables.defined:
            yield Answer(asked, "All are fair: nobody moves first, and the seats are alike.", "")
        else:
            why = ": none of its players is shown to be the better one" if question == SKILL else ""
            yield Answer(asked, f"This study has not measured that{why}.", "")
    if not is_alone and any(answers.contests.values()):
        yield _choice(answers)
