"""An impact run in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from simkit.commands.impact.experiment import DEAD, MUST_HAVE, ORDINARY, TRAP, TRAP_GAIN, UNCLEAR
from simkit.commands.impact.options import MOVE
from simkit.commands.impact.players import FOLDER, TRAINED
from simkit.report import wording as w
from simkit.report.document import Answer

if TYPE_CHECKING:
    from simkit.commands.impact.result import Impact

NAMES = {MUST_HAVE: "too strong", TRAP: "a trap", DEAD: "dead", UNCLEAR: "unclear"}
_NAMED, _MEASURED = 20, 4  # options in a sentence, and those with figures
_RARE = 0.6  # of a seat's games
_OFTEN_CUT = 0.05


def _names(rows: pd.DataFrame) -> str:
    return w.listed(list(rows.option), _NAMED)


def _games(value: float) -> str:
    return f"{100 * value:z.{0 if abs(value) >= 0.095 else 1}f}"


def _sizes(result: "Impact", rows: pd.DataFrame, way: str) -> str:
    """Of the first few. Where nobody wins, a cost of 0 is a worse score on half of the deals."""
    has_winners = result._has_winners
    sign, start, sizes = 1 if way == "fewer" else -1, 0 if has_winners else 0.5, []
    for row in rows.head(_MEASURED).itertuples():
        low, size, high = (
            _games(min(start + x, 1))
            for x in sorted(sign * x for x in (row.ci_low, row.ban_cost, row.ci_high))
        )
        sizes.append(
            f"{size}{f' {way}' if has_winners else ''} without {row.option} ({low} to {high})"
        )
    if has_winners:
        return f"In 100 games, a seat wins {w.listed(sizes)}."
    scores = "less" if way == "fewer" else "more"
    return f"Of 100 deals, a tie counting half, a seat scores {scores} on {w.listed(sizes)}."


def _strong_where_offered(result: "Impact", rows: pd.DataFrame) -> pd.DataFrame:
    """Their cost is thinned by the games, or the seats, that never get them."""
    rows = rows[rows.verdict.isin([ORDINARY, UNCLEAR]) & (rows.games_offered < _RARE)]
    return rows[rows.ci_low > result.margin * rows.games_offered]


def answers(result: "Impact") -> Iterator[Answer]:
    """For the chief question."""
    rows = result.options[result.options.question == result.question]
    rows = rows[~rows.option.isin(result._run.manifest["keep"] or ())]
    strong, traps, dead, unclear = (rows[rows.verdict == verdict] for verdict in NAMES)
    if "prices" in result._found:
        yield _new_prices(result)
    rare = _strong_where_offered(result, rows)
    doubt = "None is shown to be, over all games." if len(unclear) or len(rare) else "None."
    staples = " That is no fault in one that everybody is meant to take." if len(strong) > 2 else ""
    fewer = f"{_sizes(result, strong, 'fewer')}{staples}" if len(strong) else ""
    yield Answer("Too strong:", f"{_names(strong)}." if len(strong) else doubt, fewer)
    if len(rare):
        sizes = [
            f"{_games(min(r.ban_cost / r.games_offered, 1))} without {r.option}"
            for r in rare.head(_MEASURED).itertuples()
        ]
        yield Answer(
            "Too strong where it is on offer:",
            f"{_names(rare)}.",
            "Only some games or seats get it, which thins its figure. In 100 games that offer it, "
            f"a seat loses about {w.listed(sizes)}.",
        )
    traps = traps[::-1]
    more = f"Taken, but to the taker's harm. {_sizes(result, traps, 'more')}"
    yield Answer("Traps:", *((f"{_names(traps)}.", more) if len(traps) else ("None found.", "")))
    dead = dead[~(dead.ci_low > TRAP_GAIN)]
    unwanted = (
        f"Taken under 1% of the times that {'it is' if len(dead) == 1 else 'they are'} on offer."
    )
    yield Answer("Dead:", *((f"{_names(dead)}.", unwanted) if len(dead) else ("None.", "")))
    if unoffered := result._found["unoffered"]:
        yield Answer("Never on offer, so not tested:", f"{w.listed(unoffered, _NAMED)}.", "")
    if len(unclear := unclear.dropna(subset="ban_cost")):
        yield Answer(
            "Unclear:",
            f"{_names(unclear)}.",
            f"The ban may cost more or less than {_games(result.margin)} games in 100. "
            f"Try --games {4 * int(unclear.games.max())}.",
        )


def _new_prices(result: "Impact") -> Answer:
    prices, column = result.prices, result._run.manifest["adjust"]
    mended, rest = prices[prices.new.notna()], prices[prices.new.isna()]
    cured, left = rest[rest.verdict == ORDINARY], rest[rest.verdict != ORDINARY]
    if not len(prices):
        other = ", apart from those that you keep," if result._run.manifest["keep"] else ""
        return Answer("Change:", "Nothing.", f"No card{other} is shown to need another {column}.")
    steps = [f"{row.card} from {row.old:g} to {row.new}" for row in mended.itertuples()]
    kept = result._run.manifest["keep"] or []
    before = {*prices.card, *kept}
    newly = result.proof[result.proof.verdict.isin([MUST_HAVE, TRAP, DEAD])]
    traps = set(result.options.query("question == @result.question and verdict == @TRAP").option)
    newly = newly[~newly.option.isin(before | traps)]
    details = [
        "Tested together on fresh deals, each is then in use, but not too strong. See "
        f"{w.listed(result._found['files'])}."
        if steps
        else "",
        f"{w.listed(list(cured.card), _NAMED)} then need no change." if len(cured) > 1 else "",
        f"{cured.card.iloc[0]} then needs no change." if len(cured) == 1 else "",
        f"No change of {column} was shown to mend {w.listed(list(left.card), 100)}."
        if len(left)
        else "",
        f"You kept {w.listed(kept, _NAMED)} out of these answers." if kept else "",
        f"After the changes, {_verdicts(newly)}." if len(newly) else "",
    ]
    short = (
        f"the {column} of {w.listed(steps, 100)}." if steps else f"Something other than {column}."
    )
    return Answer("Change:", short, " ".join(filter(None, details)))


def _verdicts(rows: pd.DataFrame, strong: str = NAMES[MUST_HAVE]) -> str:
    said = []
    for verdict, word in (NAMES | {MUST_HAVE: strong}).items():
        if len(own := rows[rows.verdict == verdict]):
            many = "are traps" if verdict == TRAP else f"are {word}"
            said.append(f"{w.listed(list(own.option))} {many if len(own) > 1 else f'is {word}'}")
    return "; ".join(said)


def _who(result: "Impact") -> str:
    setup, found = result._run.manifest, result._found
    is_ours = result.player == TRAINED and not setup["is_named"]
    who = f"a player that was trained for this run (in {FOLDER}/)" if is_ours else result.player
    said = f"All seats were played by {who}."
    rows = result.options[result.options.first_verdict != ""]
    if not len(rows):
        return f"{said} What it never takes may still be strong in better hands."
    changed = rows[rows.player != result.player]
    second = "A longer-trained one" if is_ours and "mcts" not in found["stronger"] else ""
    count = f"{len(rows)} surprising verdict{'s' if len(rows) > 1 else ''}"
    second = second or f"A stronger player, {found['stronger']},"
    said += f" {second} checked {count}"
    if not len(changed):
        return f"{said}, and overturned none."
    return f"{said}, and overturned {len(changed)}; the tables have its figures for those."


def _called(row: Any, result: "Impact") -> str:
    return row.option if row.question == result.question else f"{row.option} (at '{row.question}')"


def _notes(result: "Impact") -> Iterator[str]:
    rows = result._rows

    def named(which: pd.DataFrame) -> str:
        return w.listed([_called(row, result) for row in which.itertuples()])

    if len(vital := rows[(rows.verdict == DEAD) & (rows.ci_low > TRAP_GAIN)]):
        yield f"Seldom taken, but not dead, since a ban costs games: {named(vital)}."
    if len(rare := _strong_where_offered(result, rows[rows.question != result.question])):
        yield f"Much missed if barred, in the games that offer it: {named(rare)}."
    if len(cut := rows[rows.cut > _OFTEN_CUT * rows.games]):
        yield f"Games often never end without {named(cut)}, and those count as not won."
    if len(blind := rows[rows.insisted]):
        yield (
            f"The player chose {named(blind)} even when barred, so a random option was taken for "
            "it. That may overstate the cost of the ban."
        )


def warnings(result: "Impact") -> Iterator[str]:
    if len(failed := result._rows[result._rows.fault != ""]):
        names = w.listed([_called(row, result) for row in failed.itertuples()])
        first = failed.fault.iloc[0].splitlines()
        why = first[0] if len(first) == 1 else f"{first[0]} {first[-1].strip()}"
        yield f"No ban of {names} could be measured, as the player fails without it. {why}"


def _deals(result: "Impact") -> Iterator[str]:
    cards, has_winners = result.dealt, result._has_winners
    good, bad = cards[cards.ci_low > 0], cards[cards.ci_high < 0][::-1]

    def some(rows: pd.DataFrame) -> str:
        size = w.points if has_winners else lambda value: w.signed(value, 1)
        return w.listed([f"{row.card} ({size(row.gain)})" for row in rows.head(3).itertuples()])

    unit = "wins in 100 games" if has_winners else "points"
    said = [
        f"{how} to be dealt {some(rows)}"
        for how, rows in (("helps", good), ("hurts", bad))
        if len(rows)
    ]
    if said:
        yield f"It {'; it '.join(said)}, in {unit}."
    elif len(cards):
        yield "No card in a first hand is shown to help or to hurt."


def _next_step(result: "Impact") -> Iterator[str]:
    rows, cost = result.options, result._found["cost"]
    is_broken = (rows.question == result.question) & rows.verdict.isin([MUST_HAVE, DEAD])
    if cost and is_broken.any() and "prices" not in result._found:
        yield (
            f"To get new numbers for the strong and the dead cards, add --adjust {cost['column']}, "
            "with --keep CARD for each that is as you want it."
        )


def facts(result: "Impact") -> list[str]:
    rows = result.options
    others = rows[(rows.question != result.question) & rows.verdict.isin([MUST_HAVE, TRAP])]
    elsewhere = [
        f"At the question '{question}', {_verdicts(own, 'much missed if barred')}."
        for question, own in others.groupby("question", sort=False)
    ]
    return [_who(result), *_next_step(result), *elsewhere, *_notes(result), *_deals(result)]


def subject(result: "Impact") -> str:
    return "each move" if result.question == MOVE else f"each option at '{result.question}'"
