from simkit.strategies.search import Search


class Sampler(Search):
    """The search that plays any game: random rollouts on imagined deals, with no Petir lore."""
