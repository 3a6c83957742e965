"""A person at the table."""

from collections.abc import Sequence

from simkit.core.entrant import Entrant
from simkit.core.options import GameRules
from simkit.core.seat import BaseView
from simkit.engine.adapter import TurnBasedGame
from simkit.engine.plain_table import PlainTable
from simkit.engine.rollouts import rollouts_for
from simkit.engine.screen import Screen
from simkit.errors import InputError
from simkit.replay import review
from simkit.replay.bots import Bots
from simkit.replay.endings import verdict
from simkit.replay.transcript import Transcript

_HINTED = 8  # moves


def _hint(screen: Screen, view: BaseView) -> None:
    advice = review.advice(rollouts_for(screen.game, screen.table.rules, view.players), view, 1000)
    if not screen.table._results.sides.has_winners:
        points = (f"{screen.moves([m['move']])} {m['round_points']:.1f}" for m in advice[:_HINTED])
        best = screen.moves([advice[0]["move"]])
        screen.say("Hint: play ", best, f". Rough points to come: {', '.join(points)}.")
        return
    ranked = list(chances := {each["move"]: each["win_chance"] for each in advice})
    each = ", ".join(f"{screen.moves([move])} {chances[move]:.1%}" for move in ranked[:_HINTED])
    screen.say("Hint: play ", screen.moves(ranked[:1]), f". Rough chances to win: {each}.")


def _ask(screen: Screen, view: BaseView) -> int:
    """A legal move. Raises `EOFError` when the player leaves."""
    screen.position(view)
    while True:
        typed = input(f"Your {screen.game.move_noun}: ").strip()
        try:
            if (move := _understand(screen, view, typed)) is not None:
                return move
        except InputError as error:
            screen.say(f"{error} Or type hint, help or quit.")


def _understand(screen: Screen, view: BaseView, typed: str) -> int | None:
    """A legal move that is called "quit" or "h" comes before the command."""
    legal = view.legal_moves()
    is_move = typed.lower() in (screen.game.layout.moves[move].lower() for move in legal)
    command = None if is_move else typed.lower()
    if command in ("q", "quit", "exit"):
        raise EOFError
    if command in ("h", "hint"):
        _hint(screen, view)
    elif command in ("", "?", "help"):
        screen.say(screen.help, " ", screen.rules if typed else "")
    elif (move := screen.game.parse_move(typed, legal)) in legal:
        return move
    else:
        screen.say(f"You chose {screen.game.why_illegal(view, move)}. Legal: ", screen.moves(legal))
    return None


def play(
    game: TurnBasedGame, rules: GameRules, seed: int, opponents: Sequence[Entrant | None]
) -> tuple[Transcript, BaseException | None]:
    """The person has the seat that is None. If they leave early, the exception says how."""
    table, left = PlainTable(game, len(opponents), rules, seed, looks_ahead=True), None
    names = [entrant.label if entrant else "you" for entrant in opponents]
    bots, screen = (
        Bots(table, opponents),
        game.screen_type(game, table, names, opponents.index(None)),
    )
    screen.welcome()
    screen.say(screen.help)
    try:
        while not table.over:
            move, ended = bots.choose(), len(table.rounds)
            screen.play(_ask(screen, table.view()) if move is None else move)
            for number, played in enumerate(table.rounds[ended:], ended + screen.first_round):
                screen.say(f"End of round {number}: {screen.scores(played['scores'])}")
    except (EOFError, KeyboardInterrupt) as error:
        screen.say("\nYou left the game.")
        left = error
    ending = table._results.ending()
    if game.has_roles and not left:
        seats = range(table.players)
        ending["roles"] = table._ruled(lambda: [table._state._role_(seat) for seat in seats])
    rounds = [*table.rounds, table._round()] if left else table.rounds
    is_cut = bool(left) or table.unfinished
    record = Transcript._of(game, rules, seed, 0, 0, names, table.scores, is_cut, rounds, ending)
    if not left:
        screen.say(f"\nFinal scores: {screen.scores(table.scores)}. {verdict(record)}")
    return record, left
