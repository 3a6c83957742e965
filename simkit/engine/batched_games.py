"""Plays a match that has a `BatchStrategy`, with the results and trace that the engine gives."""

from concurrent.futures import CancelledError

import numpy as np

from simkit.core.batch_player import rules_error
from simkit.core.match import Match
from simkit.core.python_player import PlayerFault
from simkit.core.results import Results, TracedResults
from simkit.core.seat import Status
from simkit.core.watchdog import watch
from simkit.engine.table_batch import TableBatch
from simkit.jit.struct import Ints

_MOST_TABLES, _MOST_WORDS = 2048, 1 << 23


def play(
    match: Match, seed: int, first: int, tables: Ints, per_deal: int, detail: int, room: int
) -> TracedResults:
    one = TableBatch(match, 1, per_deal)
    words = one.rows.size + one.seats.size + one.observer.size
    size = max(1, min(len(tables), _MOST_TABLES, _MOST_WORDS // words))
    batch = TableBatch(match, size, per_deal, detail, room)
    set_up, tally = match.experiment(len(tables))
    for name, value in set_up.items():
        batch.column(name)[:] = value
    pieces, roles = [batch.results(slice(0))], list[list[str]]()

    def run() -> int:
        for start in range(0, len(tables), size):
            games = np.arange(start, min(start + size, len(tables)))
            batch.deal(games - start, seed, first, games, tables[games])
            pieces.append(batch.results(games - start))
            roles.extend(map(batch.roles, range(len(games)) if match.game.has_roles else ()))
        return Status.FINISHED

    batch.warm_up()
    timeout = match.move_timeout
    try:
        status = run() if timeout is None else watch(run, batch.control, batch.progress, timeout)
    except PlayerFault as fault:
        table = batch.in_hand()
        if batch.asked is None and batch.column("ruling")[table]:
            raise rules_error(match.game, batch.number(table), f"it {fault.what}.") from None
        batch.asked = batch.asked or (table, int(batch.lineups[table, batch.movers[table]]))
        raise batch.blame(fault) from None
    if status == Status.STOPPED:
        raise CancelledError
    if (traced := batch.control.traced) > room:
        return play(match, seed, first, tables, per_deal, detail, traced)
    whole, game = Results.joined(pieces), match.game
    return TracedResults(
        whole.planes[: 1 + len(game.figures)],
        whole.sides,
        whole.is_cut,
        whole.outcomes,
        np.array(roles, object).reshape(tables.shape) if game.has_roles else None,
        trace=batch.trace[np.argsort(batch.trace[:traced, 0], kind="stable")],
        given_up=[],
        tally=tally,
        has_insisted=False,
    )
