"""A contest's outcome in words, what else it depends on, and what would settle it."""

import math

from simkit.commands.balance import timing
from simkit.commands.balance.answers import Answers, Case
from simkit.commands.balance.contest import FAIRNESS, SKILL, SWING, Contest
from simkit.commands.balance.report.phrases import name
from simkit.commands.balance.tables import StudyTables
from simkit.core import text
from simkit.report import wording as w
from simkit.runs import command_lines, manifests
from simkit.stats.estimates import NEGLIGIBLE, SMALL, UNSIZED

_CLAIMS = {
    FAIRNESS: ("is fairer", "is fairest"),
    SKILL: ("rewards skill more", "rewards skill most"),
    SWING: ("is swingier", "is swingiest"),
}
SIZES = {
    SMALL: ", but by too little to matter",
    UNSIZED: ", though perhaps by too little to matter",
}
SHOWN = 3
"""Variants that a sentence names."""


def claim(tables: StudyTables, question: str) -> str:
    return _CLAIMS[question][len(tables.variants) > 2]


def either(tables: StudyTables, variants: list[str]) -> str:
    *first, last = [name(tables, variant) for variant in variants]
    if len(variants) > SHOWN + 1:
        return f"{', '.join(first[:SHOWN])} or one of {len(variants) - SHOWN} more"
    return " or ".join(filter(None, (", ".join(first), last)))


def is_open(contest: Contest) -> bool:
    return not contest.winner and contest.verdict != NEGLIGIBLE


def outcome(tables: StudyTables, contest: Contest, with_size: bool = True) -> str:
    left, said = contest.contenders, claim(tables, contest.question)
    if contest.winner:
        return f"{name(tables, contest.winner)} {said}{SIZES.get(contest.verdict, '') * with_size}"
    if len(left) == len(contest.field):
        return "too close to call" if is_open(contest) else "no difference that matters"
    which = (
        "it is too close to call which" if is_open(contest) else "they differ too little to matter"
    )
    return f"{either(tables, left)} {said}" + f"; {which}" * with_size


def players_of(case: Case, with_size: bool = True) -> str:
    """As in "among 4 greedy players"."""
    counts = set(case.contest.field.values())
    count = f"{min(counts)} " if len(counts) == 1 else ""
    if case.contest.question != SKILL:
        return f"among {count}{case.level} player{'' if counts == {1} else 's'}"
    who, size = f"for {case.level}" if case.level else "", f"with {w.players(min(counts))}"
    return " ".join(filter(None, (who, size if count and with_size else "")))


def place(tables: StudyTables, case: Case) -> str:
    who = players_of(case, len(tables.counts) > 1)
    joint = " and " if case.contest.question == SKILL and who else " with "
    rules = f"{joint}{name(tables, case.reading)}" if case.reading else ""
    return f"{who}{rules}".strip() or "on average"


def _changed(main: Case, case: Case) -> str:
    if case.reading:
        return "the rules that we had to guess"
    return "the number of players" if case.level == main.level else "who plays"


def _differs(contest: Contest, main: Contest) -> bool:
    """Whether it rules out all that the verdict names, or picks one where that names none."""
    if contest.verdict == SMALL:
        return False
    if len(main.contenders) == len(main.field):
        return bool(contest.winner)
    return set(main.contenders).isdisjoint(contest.contenders)


def _lead(case: Case) -> float:
    return case.contest.lead[0] if case.contest.winner else 0.0


def dependence(answers: Answers, question: str) -> str:
    """One sentence on the cases that have another winner than the verdict, or a clear one."""
    tables, (main, *others) = answers.tables, answers.cases(question)
    found = [case for case in others if _differs(case.contest, main.contest)]
    if not found:
        kinds = w.listed([*dict.fromkeys(_changed(main, c) for c in others)]).replace(
            " and ", " or "
        )
        return f"It is not shown to depend on {kinds}." if others else ""
    found.sort(key=lambda case: (bool(case.reading), not case.contest.winner, -_lead(case)))
    first = found[0]
    said = f"{place(tables, first)}, {outcome(tables, first.contest, False)}"
    ahead = set(first.contest.contenders)
    if rival := next((c for c in found if ahead.isdisjoint(c.contest.contenders)), None):
        said += f", but {place(tables, rival)}, {outcome(tables, rival.contest, False)}"
    elif set(first.contest.contenders) <= set(main.contest.contenders) and is_open(main.contest):
        return f"But {said}."  # which may only have been measured better
    kinds = w.listed(list(dict.fromkeys(_changed(main, case) for case in found)))
    return f"It depends on {kinds}: {said}."


def settling(tables: StudyTables, times: float) -> tuple[str, str]:
    """A sentence, and the command for a study with so many times the games."""
    setup, wanted = tables.setup, times * tables.setup["games"]
    if not setup["progress"]["complete"]:
        return "", ""
    unit = 10 ** int(math.log10(wanted))
    games = math.ceil(wanted / unit) * unit
    if games > manifests.MAX_GAMES:
        return "No study of a practical size would settle it.", ""
    flags = list(setup["flags"])
    flags[flags.index("--games") + 1] = games
    command = text.command("balance", *command_lines.setup_flags(setup), *flags)
    size = f"{games:,} games for each variant, in place of {setup['games']:,},"
    seconds = timing.seconds_with(setup, games)
    time = "" if seconds is None else f" in about {w.duration(seconds)}"
    return f"A study with {size} should settle it{time}:", command
