"""A person at the table."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from simkit.core.entrant import Entrant
from simkit.core.options import GameRules
from simkit.core.python_player import PlayerFault, PythonPlayer
from simkit.core.seat import BaseView, Seat
from simkit.engine import batch_strategies
from simkit.engine.adapter import TurnBasedGame
from simkit.engine.observations import observer_of
from simkit.engine.plain_table import PlainTable
from simkit.engine.rollouts import rollouts_for
from simkit.engine.screen import Screen
from simkit.errors import InputError
from simkit.jit.rng import Rng
from simkit.replay import review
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
    bots = Bots(table, opponents)
    screen = game.screen_type(game, table, names, opponents.index(None))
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


class Bots:
    """They play as they would in the first game of the table's block. None leaves a seat free."""

    def __init__(self, table: PlainTable, entrants: Sequence[Entrant | None]) -> None:
        self._table, game = table, table._game
        self._seated = {
            seat: (PythonPlayer(e, game), e.row()) for seat, e in enumerate(entrants) if e
        }
        for seat, (_, row) in self._seated.items():
            Seat(row).rng = table._seat_stream(seat)

    def choose(self) -> int | None:
        """For the seat to move; None if that seat is free."""
        table = self._table
        if table.seat not in self._seated:
            return None
        (player, row), view = self._seated[table.seat], table.view()
        try:
            if player.entrant.is_batched:
                numbers, masks = observer_of(table._game, table.rules, table.players).one(view)
                lot = partial(np.array, [Rng(row).random()])
                return int(batch_strategies.choose(player.entrant, numbers, masks, lot)[0])
            return player.move(view, row)
        except PlayerFault as fault:
            shown = table._game.show_view(view)
            raise fault.error(player.entrant.label, table._number, shown) from fault.__cause__
