"""Exact best responses to a trained player, in two games that are small enough to solve."""

import functools
import itertools

import numpy as np
from example_games import LINES, Kuhn, TicTacToe

import simkit
from simkit.lookup import catalogue, entries


def policy_of(game, folder):
    """From a view to the chance of each legal move."""
    player = entries.resolve_one(catalogue.get(game), folder).strategy

    def chances(view):
        moves = view.legal_moves()
        return dict(zip(moves, player.chances(view, moves), strict=True))

    return chances


def kuhn_exploitability(policy):
    """The chips a game that a best response wins, over both seats. At an equilibrium it is 0."""
    table = simkit.Table(Kuhn, seed=0)

    @functools.cache
    def bets(seat, card, said):
        state = table._state
        state.seat, state.said, state.cards[seat][:] = seat, said, [card]
        return policy(table._game.layout.seen(state, seat))[1]

    def worth(responder, plan, cards, said=1, seat=0):
        showdown = 1 if cards[responder] > cards[1 - responder] else -1
        if said in (0b110, 0b1010):
            return 1 if seat == responder else -1
        if said in (0b100, 0b111, 0b1011):
            return showdown * (1 + said % 2)
        bet = plan[said in (0b11, 0b101)] if seat == responder else bets(seat, cards[seat], said)
        after = [worth(responder, plan, cards, 2 * said + move, 1 - seat) for move in (0, 1)]
        return (1 - bet) * after[0] + bet * after[1]

    deals = list(itertools.permutations(range(3), 2))
    return np.mean([
        max(
            np.mean([worth(seat, plan, cards) for cards in deals if cards[seat] == card])
            for plan in itertools.product((0, 1), repeat=2)
        )
        for seat in (0, 1)
        for card in range(3)
    ])  # fmt: skip


def noughts_and_crosses_losses(policy):
    """By seat, how often it loses to the opponent that knows its every habit. Perfect play: 0."""
    table = simkit.Table(TicTacToe, seed=0)

    @functools.cache
    def lost(own, board, seat):
        if any(all(board[cell] == 2 - seat for cell in line) for line in LINES):
            return float(seat == own)
        if all(board):
            return 0.0
        free = [cell for cell in range(9) if not board[cell]]
        after = {c: lost(own, (*board[:c], seat + 1, *board[c + 1 :]), 1 - seat) for c in free}
        if seat != own:
            return max(after.values())
        table._state.board, table._state.seat = np.reshape(board, (3, 3)), seat
        table._state._turn_()
        return sum(chance * after[cell] for cell, chance in policy(table.view()).items())

    return [lost(own, (0,) * 9, 0) for own in (0, 1)]
