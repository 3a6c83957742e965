"""How a seat's wins have gone with its points, in the games of one search."""

import math

_HOPE = 0.02
"""The wins that a typical spread of points is worth at least. It steers a seat that always wins or
always loses."""


class Trend:
    """A running regression."""

    _compiles = True

    def __init__(self, do_points_count: bool) -> None:
        self.hope = _HOPE * do_points_count
        self.count = self.mean_lead = self.mean_win = 0.0
        self.lead_squares = self.win_squares = self.products = 0.0

    def add(self, lead: float, win: float) -> None:
        self.count += 1
        lead_gap, win_gap = lead - self.mean_lead, win - self.mean_win
        self.mean_lead += lead_gap / self.count
        self.mean_win += win_gap / self.count
        self.lead_squares += lead_gap * (lead - self.mean_lead)
        self.win_squares += win_gap * (win - self.mean_win)
        self.products += lead_gap * (win - self.mean_win)

    @property
    def slope(self) -> float:
        """Wins for each point of lead."""
        if self.lead_squares <= 0:
            return 0.0
        least = self.hope * math.sqrt(self.count / self.lead_squares)
        return self.products / self.lead_squares + least

    @property
    def spread(self) -> float:
        """Of the wins. It is never 0."""
        return math.sqrt(self.win_squares / (self.count + 1)) + _HOPE

    def win_at(self, lead: float) -> float:
        return self.mean_win + self.slope * (lead - self.mean_lead)

    def lead_at(self, win: float) -> float:
        slope = self.slope
        return self.mean_lead + ((win - self.mean_win) / slope if slope else 0.0)
