"""The stages of an impact run: who plays, the bans, a second opinion, and new prices."""

import base64
import json
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np

from simkit.commands.impact import budgets, dealt, games, options, prices, second_opinion
from simkit.commands.impact.experiment import DEAD, MUST_HAVE, TRAP_GAIN, Experiment, Limits, Row
from simkit.commands.impact.journal import Journal
from simkit.commands.impact.players import Players
from simkit.core.match import Match
from simkit.core.text import Record
from simkit.errors import InputError
from simkit.game.cards import editing
from simkit.lookup import catalogue, guides
from simkit.runs import manifests
from simkit.runs.run import Run
from simkit.stats.intervals import ALPHA

_CHECK, _SEARCH, _PROOF = 1, 2, 3  # sets of deals; each later proof has the next
_TRIAL = 64  # games that show whether there is any choice
_GLANCE = 1000  # games that show whether a card is taken at a new price
_PRACTICE, _PRACTICE_FOR_PROOF = 1 / 8, 1 / 2  # of a whole training
_FIGURES = "offered taken ban_cost ci_low ci_high verdict games games_offered".split()
_FAULTS = "cut insisted fault".split()


class NothingToMeasure(InputError):
    """The game, or the question, never offers what the run is about."""


class Study:
    def __init__(self, run: Run[Any]) -> None:
        self._run, self._setup, self._game = run, run.setup, catalogue.turn_based(run.game)
        self._rules, self._options = self._game.rules(run.setup["rules"]), options.of(self._game)
        self.journal = Journal(run.store, run.pool, run.bar)
        if "length" not in self._setup:
            self._setup |= self._first_look()
        self._players = Players(run, self.journal, self._setup["decisions"])
        self._judged: dict[object, str] = {}

    def _first_look(self) -> Record:
        """In plain Python nothing is trained, as that would take hours."""
        match = self._run.match
        length = self._game.length(self._rules, match.players) if not match.plain_rules else 100.0
        is_fast = self._run.pool.compiles and not match.plain_rules
        if not self._setup["is_named"]:  # or there would be nothing to train on
            found = games.unbarred(match, self._setup["seed"], range(_TRIAL), False)
            self._require_choices(any(found["counts"][0]))
        return {
            "length": length,
            "decisions": budgets.decisions(length, self._setup["games"]) * is_fast,
        }

    def _require_choices(self, is_any: bool) -> None:
        if not is_any:
            raise NothingToMeasure(
                f"No seat of {self._game.title} ever had a choice, so nothing can be barred."
            )

    @cached_property
    def main(self) -> Experiment:
        if "budget" not in self._setup:
            self._setup["budget"] = self._budget(self._players.match(self._players.main))
        return self._experiment("main", lambda: self._players.match(self._players.main), 0)

    def _budget(self, match: Match) -> tuple[int, int]:
        """The most games for an option, and for a job."""
        work = budgets.work(match, self._setup["length"])
        return self._setup["games"] or budgets.most_games(work), budgets.job_games(match, work)

    def _experiment(
        self, name: str, make: Callable[[], Match], deals: int, budget: Sequence[int] = ()
    ) -> Experiment:
        limits = Limits(self._setup["margin"], *(budget or self._setup["budget"]))
        given = self._setup["seed"], self._setup["players"], limits, deals
        return Experiment(name, self.journal, make, *given)

    def findings(self) -> tuple[Record, dict[str, bytes]]:
        """As the manifest stores them, and any new card tables by file name."""
        main, bar, player = self.main, self._run.bar, self._players.main
        bar.start(0, bar.done, work=main.limits.most)
        rows = [row for row in main.offered(main.limits.most) if row.move in self._options]
        self._require_choices(bool(rows))
        question = self._setup["question"] or options.chief_question(rows, self._options)
        if not any(self._options[row.move].question == question for row in rows):
            raise NothingToMeasure(
                f"'{question}' never gave {player.label} a choice. Name another."
            )
        is_checked = bool(self._setup["decisions"]) and not self._setup["is_named"]
        bar.say(f"{player.label} plays. Barring each of {len(rows):,} options in turn.")
        main.test(rows, alpha := ALPHA / len(rows) / (1 + is_checked), is_shown=True)
        listed = {row.move: self._listed(row, player.label) for row in rows}
        stronger = self._check(rows, listed, question, alpha) if is_checked else ""
        is_ours = self._players.is_main_trained_here
        found = {
            "player": player.label,
            "summary": "" if is_ours else manifests.summary(type(player.strategy)),
            "stronger": stronger,
            "question": question,
            "options": list(listed.values()),
            "unoffered": [
                option.name
                for move, option in self._options.items()
                if option.table and option.question == question and move not in listed
            ],
            "cost": self._costs(listed, question),
        } | self._survey()
        tables = self._adjust(found, listed) if self._setup["adjust"] else {}
        return json.loads(json.dumps(found | {"files": list(tables)})), tables

    def _listed(self, row: Row, player: str) -> Record:
        option, own = self._options[row.move], vars(row)
        named = {"question": option.question, "option": option.name}
        return named | {name: own[name] for name in _FIGURES + _FAULTS} | {"player": player}

    def _survey(self) -> Record:
        pieces = self.main.survey(self.main.limits.most)
        count, totals = (
            sum(len(p["results"]) for p in pieces),
            sum(np.array(p["dealt"]) for p in pieces),
        )
        cards = dealt.table(self._game.dealt, np.asarray(totals), count * self._setup["players"])
        cut = sum(piece["cut"] for piece in pieces)
        return {"cut": cut, "dealt": cards.to_dict("records")}

    def _cards_of(self, listed: dict[int, Record], question: str, column: str) -> dict[int, Any]:
        """By move, the number that its card has in this column, under the run's rules."""
        values = self._rules.to_dict()
        keys = {
            m: f"{r['option']}.{column}" for m, r in listed.items() if r["question"] == question
        }
        return {
            m: values[key] for m, key in keys.items() if self._options[m].table and key in values
        }

    def _costs(self, listed: dict[int, Record], question: str) -> Record:
        """The column to plot worth against, if there is one."""
        columns = [name for table in self._game.layout.tables for name in table._columns_]
        for column in filter(None, (self._setup["adjust"], *filter(prices.is_price, columns))):
            if found := self._cards_of(listed, question, column):
                return {"column": column, "of": {listed[m]["option"]: v for m, v in found.items()}}
        return {}

    def _check(
        self, rows: list[Row], listed: dict[int, Record], question: str, alpha: float
    ) -> str:
        """Gives the stronger player's label. Its row replaces one that it overturns."""
        kinds = second_opinion.SURPRISING
        doubted = [row for row in rows if row.verdict in kinds]
        doubted.sort(
            key=lambda r: (
                self._options[r.move].question != question,
                kinds.index(r.verdict),
                -abs(r.ban_cost) if r.games else 0,
            )
        )
        if not doubted or (found := self._stronger(len(doubted))) is None:
            return ""
        stronger, label, is_search = found
        most = second_opinion.MOST_SEARCHED if is_search else len(doubted)
        seconds = second_opinion.check(stronger, doubted, most, alpha)
        for row in (row for row in doubted if row.move in seconds):
            second = seconds[row.move]
            if second_opinion.overturns(second, row, self._setup["margin"], is_search):
                listed[row.move] = self._listed(second, label)
            listed[row.move] |= {"first_verdict": row.verdict, "second_verdict": second.verdict}
        return label

    def _stronger(self, rows: int) -> tuple[Experiment, str, bool] | None:
        """A guided search where the game is short enough, and else more training."""
        main, game, players = self._players.main, self._game, self._setup["players"]
        moves = sum(row.offered * row.taken for row in self.main.offered(1)) * players
        searched = min(rows, second_opinion.MOST_SEARCHED)
        iterations, most, work = budgets.search(main, game.has_cards, max(moves, 2), searched)
        if iterations and not (main.plain or game.cannot_sample(self._rules, players)):
            entrant = guides.guided(game, main, iterations)
            self._run.bar.say(f"Checking the surprising verdicts with {entrant.label}.")
            match = self._players.match(self._players.prepared(entrant))
            budget = min(most, self.main.limits.most), budgets.job_games(match, work)
            return self._experiment("search", lambda: match, _CHECK, budget), entrant.label, True
        if further := self._players.further_trained():
            budget = self._budget(match := self._players.match(further))
            return self._experiment("further", lambda: match, _CHECK, budget), further.label, False
        return None

    def _adjust(self, found: Record, listed: dict[int, Record]) -> dict[str, bytes]:
        """Adds `prices` and `proof` to what was found, and gives the new tables."""
        column, question = self._setup["adjust"], found["question"]
        if not (values := self._cards_of(listed, question, column)):
            raise NothingToMeasure(
                f"The cards of '{question}' have no {column}. Name another --question."
            )
        cards = {}
        strong = [move for move in values if listed[move]["verdict"] == MUST_HAVE]
        strong.sort(key=lambda move: -listed[move]["ban_cost"])
        for move in dict.fromkeys([*strong, *values]):
            row = listed[move]
            is_dead = row["verdict"] == DEAD and not row["ci_low"] > TRAP_GAIN
            is_kept = row["option"] in (self._setup["keep"] or ())
            if (is_dead or row["verdict"] == MUST_HAVE) and not is_kept:
                card = prices.Card.of(column, values[move], list(values.values()), row["verdict"])
                is_seen = row["player"] == found["player"]  # by the player who tries the numbers
                cards[move] = card if is_seen else card._replace(ways=[])
        judge = partial(self._judge, ALPHA / len(values))
        changes, proof = prices.mend(cards, judge, partial(self._prove, question))
        found["proof"] = [self._listed(row, found["player"]) for row in proof]
        found["prices"] = [
            {"card": listed[move]["option"], "old": card.value, "new": changes.get(move)}
            | {"old_verdict": card.verdict}
            for move, card in cards.items()
        ]
        return self._tables(changes, list(changes or values))

    def _tables(self, changes: prices.Changes, moves: Sequence[int]) -> dict[str, bytes]:
        """Those with the cards of these moves, as they were when the run began."""
        by_name, found = {self._options[m].name: value for m, value in changes.items()}, []
        for table, stored in zip(self._game.layout.tables, self._setup["tables"], strict=True):
            if any(self._options[move].table is table for move in moves):
                given = table._columns_["name"], self._setup["adjust"], by_name
                found.append(editing.changed(base64.b64decode(stored), *given))
        return {f"cards-{n}.csv" if n > 1 else "cards.csv": data for n, data in enumerate(found, 1)}

    def _under(self, changes: prices.Changes, deals: int, practice: float) -> Experiment:
        column = self._setup["adjust"]
        given = {f"{self._options[m].name}.{column}": value for m, value in sorted(changes.items())}
        rules, stand_ins = self._rules.replace(**given), self._game.conclusions.stand_ins
        stand_ins.clear()  # a proof finds out anew what the game keeps secret, which takes seconds
        stand_ins |= {rules: self._rules} if deals == _SEARCH else {}
        make = partial(self._players.adapted, rules, practice)
        return self._experiment(json.dumps(given), make, deals)

    def _judge(self, alpha: float, changes: prices.Changes, move: int) -> str:
        if (key := (*sorted(changes.items()), move)) not in self._judged:
            how = f"with {self._setup['adjust']} {changes[move]}" if move in changes else "as it is"
            self._run.bar.say(f"Trying {self._options[move].name} {how}.")
            trial = self._under(changes, _SEARCH, _PRACTICE)
            rows = [row for row in trial.offered(_GLANCE) if row.move == move]
            trial.test([row for row in rows if row.verdict != DEAD], alpha)
            self._judged[key] = rows[0].verdict if rows else prices.NOT_OFFERED
        return self._judged[key]

    def _prove(self, question: str, changes: prices.Changes, attempt: int) -> list[Row]:
        self._run.bar.say("Testing the new numbers together, on fresh deals.")
        proof = self._under(changes, _PROOF + attempt, _PRACTICE_FOR_PROOF)
        asked = {move for move, option in self._options.items() if option.question == question}
        rows = [row for row in proof.offered(proof.limits.most // 4) if row.move in asked]
        proof.test(rows, ALPHA / max(len(rows), 1), is_shown=True)
        return rows
