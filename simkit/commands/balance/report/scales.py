"""The one figure that answers a question. Its sentence, its plot and its table all show this."""

from typing import NamedTuple

from simkit.commands.balance.answers import Answers
from simkit.commands.balance.contest import FAIRNESS, SKILL, Contest
from simkit.report import wording as w
from simkit.runs import manifests
from simkit.stats.estimates import Interval


class Scale(NamedTuple):
    contest: Contest
    subject: str
    """As in "seat 0 wins"; the figure follows."""
    unit: str
    """As in "of games"."""
    fair: float | None = None
    """The figure of a fair share."""
    factor: float = 100
    sign: str = "%"

    def of(self, variant: str) -> Interval:
        return Interval(*((self.fair or 0) + self.factor * x for x in self.contest.signed(variant)))

    def write(self, value: float) -> str:
        return f"{value:+z.1f}" if self.fair == 0 else f"{w.number(value)}{self.sign}"

    def with_error(self, variant: str) -> str:
        value, _, high = self.of(variant)
        return f"{self.write(value)} ±{high - value:.1f}"

    @property
    def seats(self) -> dict[str, int]:
        """By variant, the seat that the figure is of, unless it is the same for all."""
        contest = self.contest
        found = {variant: contest.seat(variant) for variant in contest.field if contest.is_by_seat}
        return found if len(set(found.values())) > 1 else {}

    @property
    def axis(self) -> str:
        return f"{self.subject} ({f'{self.sign} {self.unit}'.strip()})"


def scale(answers: Answers, contest: Contest, is_one_case: bool = True) -> Scale:
    """A share of wins, unless the variants differ in what a fair share is."""
    tables = answers.tables
    if contest.question not in (FAIRNESS, SKILL):
        if tables.is_old:
            return Scale(contest, "a round's score typically strays", "points", None, 1, "")
        return Scale(contest, "the leader at half time loses", "of games")
    shares = [contest.fair_share(variant) for variant in contest.field]
    fair, is_mixed = 100 * shares[0], max(shares) - min(shares) > 5e-4
    if contest.question == SKILL:
        if is_mixed:
            return Scale(
                contest, "the better player gets", "of the way from a fair share to always winning"
            )
        if not tables.has_opponents:
            return Scale(contest, "the better player does better on", "of deals", fair, 100 - fair)
        return Scale(contest, "the better player wins", "of games", fair, 100 - fair)
    sides = manifests.sides_of(tables.setup)
    who, unit = "the first mover", "games" if sides.has_outcome else "single rounds"
    if contest.is_by_seat:
        seats, unit = set(map(contest.seat, contest.field)), "games"
        is_named = len(seats) == 1 and is_one_case
        who = f"seat {min(seats)}" if is_named else "the seat that is furthest from its share"
        who = "the first mover" if who == "seat 0" and answers.seat_0_opens else who
    who = f"the team of {who}" if sides.has_teams else who
    if is_mixed:
        return Scale(contest, f"{who} wins", f"{unit} in 100 above its share", 0, 100, "")
    return Scale(contest, f"{who} wins", f"of {unit}", fair)
