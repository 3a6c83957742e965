"""Which variant to choose: by fairness, then by skill. Swing is a matter of taste."""

from collections.abc import Iterator

from simkit.commands.balance.answers import Answers
from simkit.commands.balance.contest import FAIRNESS, SKILL, SWING, Contest
from simkit.commands.balance.report import findings
from simkit.commands.balance.report.phrases import capital, name
from simkit.commands.balance.report.verdicts import claim, either, is_open
from simkit.report import wording as w
from simkit.report.document import Answer
from simkit.stats.estimates import SMALL, UNSIZED

_REASONS = {FAIRNESS: "fairness", SKILL: "skill"}


def _favoured(contest: Contest | None) -> list[str]:
    """Its contenders, if it has ruled out any by a gap that may matter."""
    if not contest or contest.verdict == SMALL or len(contest.contenders) == len(contest.field):
        return []
    return contest.contenders


def _narrowed(answers: Answers) -> tuple[list[str], list[str]]:
    """The variants that are left, and the questions that ruled out others."""
    left, reasons = list(answers.tables.variants), list[str]()
    uneven = {*answers.uneven_seats, *(gap.variant for gap in answers.uneven_roles)}
    steps = [(FAIRNESS, [variant for variant in left if variant not in uneven])]
    steps += [(question, _favoured(answers.main(question))) for question in _REASONS]
    for question, best in steps:
        if (kept := [variant for variant in best if variant in left]) and len(kept) < len(left):
            left, reasons = kept, [*reasons, question]
    return left, list(dict.fromkeys(reasons))


def _weighed(answers: Answers, left: list[str], reasons: list[str]) -> Iterator[str]:
    """What each question says of that choice."""
    tables = answers.tables
    for question, topic in _REASONS.items():
        if not (contest := answers.main(question)):
            continue
        best, said = _favoured(contest), claim(tables, question)
        if best and not set(best) & set(left):
            yield f"The price is that {either(tables, best)} {said}."
        elif question in reasons and len(left) == 1 and contest.winner:
            yield f"It {said}."
        elif question in reasons:
            yield f"{capital(topic)} rules out {_others(answers, best)}." if best else ""
        elif best:
            yield f"It also {said}." if left == best[:1] == best else ""
        elif is_open(contest):
            yield f"{capital(topic)} is too close to call, so it has no say."
        else:
            yield f"{capital(topic)} differs too little to matter."
    if not tables.is_old and (best := _favoured(answers.main(SWING))):
        if set(left) <= set(best):
            yield "It also has the most comebacks." if len(left) == len(best) == 1 else ""
        else:
            yield f"If you care more for comebacks, {either(tables, best)} has more of them."


def _others(answers: Answers, kept: list[str]) -> str:
    tables = answers.tables
    return w.listed(
        [name(tables, variant) for variant in tables.variants if variant not in kept], 3
    )


def choice(answers: Answers) -> Answer:
    tables, (left, reasons) = answers.tables, _narrowed(answers)
    asked = "Which should you choose?"
    if tables.are_twins:
        return Answer(asked, "It does not matter.", "")
    size = f", with {w.players(tables.count)}" if len(tables.counts) > 1 else ""
    why = w.listed([_REASONS[question] for question in reasons])
    short = f"{capital(either(tables, left))}, for {why}" if reasons else "Whichever you like"
    deciding = [answers.main(question) for question in reasons]
    is_slight = bool(deciding) and all(c and c.verdict == UNSIZED for c in deciding)
    size += ", though it may not matter" * is_slight
    details = [*_weighed(answers, left, reasons), *findings.assumed(tables)]
    return Answer(asked, f"{short}{size}.", " ".join(filter(None, details)))
