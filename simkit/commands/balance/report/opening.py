"""The first screen of a balance report. Each question has one verdict, one figure and its plot."""

from collections.abc import Iterator

from simkit.commands.balance.answers import Answers
from simkit.commands.balance.contest import FAIRNESS, SKILL, SWING, Contest
from simkit.commands.balance.report import advice, answer_charts, findings, verdicts
from simkit.commands.balance.report.phrases import amount, capital, under
from simkit.commands.balance.report.scales import scale
from simkit.commands.balance.report.verdicts import SHOWN, SIZES
from simkit.commands.balance.tables import StudyTables
from simkit.report import wording as w
from simkit.report.document import Answer
from simkit.stats.estimates import TINY, UNSIZED

OLD_MEANINGS = (
    "This study was begun before version 0.3, and keeps the meanings of that time. Fairness is the "
    "first mover's edge in single rounds, whatever the seats win over whole games. Swing is the "
    "spread of a round's scores, which grows with the scores themselves. Run it anew for today's."
)
_ALONE = {FAIRNESS: "Is it fair?", SKILL: "Does it reward skill?", SWING: "How swingy is it?"}


def _who(answers: Answers, contest: Contest) -> str:
    said, tests = verdicts.players_of(answers.cases(contest.question)[0]), contest.measures
    if contest.question != SKILL:
        return said
    how = f"averaged over {len(tests)} tests of a better player against weaker ones"
    if len(tests) == 1 or not answers.untuned:
        how = f"for {w.listed([test.among for test in tests], SHOWN)}"
    if not answers.untuned:
        how += " (which may suit one set of rules better than another)"
    return ", ".join(filter(None, (said, how)))


def _figures(answers: Answers, contest: Contest) -> str:
    """Of all variants, or of many, those at the two ends."""
    tables, own = answers.tables, scale(answers, contest)
    ends = contest.ranked[:: len(contest.field) - 1 or 1]
    shown = list(contest.field) if len(contest.field) <= SHOWN else ends
    figures, seats = list(map(own.of, shown)), own.seats
    parts = [
        own.write(figure.value)
        + ("" if index else f" {own.unit}")
        + (f" {under(tables, variant)}" if len(tables.variants) > 1 else "")
        + (f" (seat {seats[variant]})" if seats else "")
        for index, (variant, figure) in enumerate(zip(shown, figures, strict=True))
    ]
    notes = [f"give or take {max(f.ci_high - f.value for f in figures):.1f}"]
    if own.fair:
        fair = f"a fair share is {own.write(own.fair)}"
        notes.append(fair if tables.has_opponents else "a tie counts half")
    return capital(
        f"{_who(answers, contest)}, {own.subject} {w.listed(parts)} ({'; '.join(notes)})."
    )


def _why_open(contest: Contest) -> str:
    """Where the plot seems to settle what the verdict leaves open."""
    figures = list(map(contest.figure, contest.contenders))
    if max(f.ci_low for f in figures) <= min(f.ci_high for f in figures):
        return ""
    return "The plot shows a gap, but a study that asks several questions needs a wider one."


def _basis(answers: Answers) -> str:
    tables = answers.tables
    if uneven := [under(tables, variant) for variant in answers.uneven_seats]:
        return f"Over whole games, the seats are uneven {w.listed(uneven, SHOWN)}."
    if answers.by_seat or tables.is_old:
        return ""
    return "Over whole games no seat is shown to do better than another, so moving first is judged."


def _roles(answers: Answers) -> str:
    tables, gaps = answers.tables, answers.uneven_roles
    if not gaps:
        return ""
    places = list(dict.fromkeys(under(tables, gap.variant) for gap in gaps))
    where = f" {w.listed(places, SHOWN)}" if len(tables.variants) > 1 else ""
    worst, most = gaps[0], f"most {places[0]}, " if len(places) > 1 else ""
    return (
        f"The roles are uneven{where}: {most}a seat wins {w.percent(worst.best_rate)} of games as "
        f"{worst.best}, and {w.percent(worst.worst_rate)} as {worst.worst} (a gap of at least "
        f"{100 * worst.least:.1f} percentage points)."
    )


def _difficulty(tables: StudyTables) -> Answer:
    """In place of fairness, where there is no opponent."""
    frame = tables.metrics[tables.metrics.skill == tables.strongest]
    metric = tables.defined[tables.result_metric]
    rows = frame[frame.metric == metric.name].sort_values("value", kind="stable")
    said = [
        amount(metric, row.value)
        + (f" {under(tables, row.variant)}" if len(rows) > 1 else "")
        + f" ({amount(metric, row.ci_low)} to {amount(metric, row.ci_high)})"
        for row in (rows if len(rows) <= SHOWN else rows.iloc[[0, -1]]).itertuples()
    ]
    figures = w.listed(said) if len(rows) <= SHOWN else "from {} to {}".format(*said)
    return Answer("How hard is it?", f"For {tables.strongest}, {metric.title} is {figures}.", "")


def _compared(answers: Answers, contest: Contest) -> tuple[str, float]:
    """The verdict, and how many times the games would settle it, if it is open."""
    said = verdicts.outcome(answers.tables, contest)
    if contest.question == FAIRNESS and answers.uneven_roles:
        said = f"for the seats, {said}"
    return capital(said), contest.effort_needed if verdicts.is_open(contest) else 0


def _alone(answers: Answers, contest: Contest) -> tuple[str, float]:
    """The same, where there is nothing to compare."""
    (variant,), least = contest.field, contest.least
    value, low, high = contest.signed(variant)
    if contest.question == SWING:
        own = scale(answers, contest)
        return capital(f"{own.subject} {own.write(own.of(variant).value)} {own.unit}"), 0
    if contest.question == SKILL:
        said = "Yes" if low >= least else f"Yes{SIZES[UNSIZED]}"
        return "Hardly" if high <= least else said if low > 0 else "It is not shown to", 0
    _, nearest, furthest = contest.figure(variant)
    effect = f"moving first {'helps' if value > 0 else 'hurts'}"
    if contest.is_by_seat and (contest.seat(variant) or not answers.seat_0_opens):
        effect = f"seat {contest.seat(variant)} wins too {'often' if value > 0 else 'seldom'}"
    if answers.uneven_roles or answers.uneven_seats:
        return "No", 0
    if furthest <= least:
        what = "the seat" if contest.is_by_seat else "moving first"
        return f"Yes: {what} makes too little difference to matter", 0
    if nearest <= 0:
        return "Too close to call", max(2, ((high - low) / max(least, TINY)) ** 2)
    return f"No: {effect}" if nearest >= least else f"Not quite: {effect}{SIZES[UNSIZED]}", 0


def _answer(answers: Answers, asked: str, contest: Contest) -> Answer:
    tables, question = answers.tables, contest.question
    is_alone = len(tables.variants) == 1
    if tables.are_twins and not is_alone:
        why = next(findings.without_effect(tables)) if question == FAIRNESS else ""
        return Answer(asked, "None of them: every game went the same way.", why)
    short, times = (_alone if is_alone else _compared)(answers, contest)
    details = [_figures(answers, contest), _why_open(contest) if times else ""]
    if question == FAIRNESS:
        details = [_roles(answers), _basis(answers), *details]
        is_fixed = all(e.error < TINY for own in contest.race.latest.values() for e in own)
        if is_alone and is_fixed and tables.is_scripted:
            details.append(
                "Every game went the same way, so let the players break ties with `rng`."
            )
    if question == SWING and answers.unled:
        places = w.listed([under(tables, variant) for variant in answers.unled], SHOWN)
        details.append(f"There is no leader at half time {places}.")
    details.append("" if is_alone else verdicts.dependence(answers, question))
    more, command = verdicts.settling(tables, times) if times else ("", "")
    chart = answer_charts.answer(answers, contest, f"{asked} {short}")
    return Answer(asked, f"{short}.", " ".join(filter(None, details)), chart, more, command)


def _unanswered(answers: Answers, question: str) -> str:
    if question not in answers.questions:
        return "All are fair: nobody moves first, and the seats are alike."
    if question == SWING and answers.unled:
        return (
            "It cannot be told. Swing is how often the leader at half time loses, and here the "
            "scores do not say who leads by then."
        )
    if not answers.tables.setup["progress"]["complete"]:
        return "The study was stopped before it measured that."
    why = ": none of its players is shown to be the better one" if question == SKILL else ""
    return f"This study has not measured that{why}."


def answered(answers: Answers) -> Iterator[Answer]:
    tables = answers.tables
    is_alone = len(tables.variants) == 1
    for question, asked in _ALONE.items():
        asked = asked if is_alone else f"Which {verdicts.claim(tables, question)}?"
        if contest := answers.main(question):
            yield _answer(answers, asked, contest)
        elif question == FAIRNESS and not tables.has_opponents:
            yield _difficulty(tables)
        elif question != SWING or tables.has_opponents:
            yield Answer(asked, _unanswered(answers, question), "")
    if not is_alone and any(map(answers.main, _ALONE)):
        yield advice.choice(answers)
