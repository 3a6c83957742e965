from simkit.strategies import mcts


class Mcts(mcts.Mcts):
    """The tree search that plays any game, with no Petir lore."""
