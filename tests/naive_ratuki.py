"""A referee for Ratuki transcripts, with lists and no cleverness. It shares no code with simkit."""

from collections import Counter


def fits(card, value, stack, rules):
    if card not in (0, value):
        return False
    if not stack:
        return value == 1
    return abs(value - stack[-1]) == 1 or (card == 0 and value == 5 and rules["wild"] == "capture")


def fits_anywhere(card, stacks, rules):
    return any(fits(card, value, stack, rules) for stack in stacks for value in range(1, 6))


class Player:
    def __init__(self, deck):
        self.hand, self.deck, self.discards, self.won = deck[:3], deck[3:], [], 0
        self.shuffled, self.free_at = False, 0

    def owned(self):
        return self.hand + self.deck + self.discards

    def draw(self, card, rules):
        if not self.deck:
            self.deck, self.discards, self.shuffled = (
                self.discards,
                [],
                rules["recycle"] == "shuffle",
            )
        if not self.deck:
            assert card is None
            return
        assert card in (self.deck if self.shuffled else self.deck[:1])
        self.deck.remove(card)
        self.hand.append(card)


def follow_round(record, rules, helped=0):
    """The first `helped` seats have decks of their own."""
    players = [Player(deck) for deck in record["decks"]]
    full = Counter(dict(enumerate([rules["wilds"], *rules["counts"]])))
    assert all(Counter(deck) == +full for deck in record["decks"][helped:])
    stacks, past, end = [[] for _ in players], [], None
    past.append((0, [[] for _ in players]))
    for event in record["events"]:
        assert end is None, "play went on after the end"
        player, card, action = players[event["seat"]], event["card"], event["action"]
        assert player.free_at <= event["seen_ms"] < event["ms"] and event["ms"] >= past[-1][0]
        assert card in player.hand
        seen = next(table for ms, table in reversed(past) if ms <= event["seen_ms"])
        if action == "discard":
            assert rules["discard"] == "any" or not any(
                fits_anywhere(c, seen, rules) for c in player.hand
            )
            player.discards.append(card)
        else:
            assert 0 <= event["stack"] < len(players)
            assert fits(card, event["value"], seen[event["stack"]], rules)
            assert fits(card, event["value"], stacks[event["stack"]], rules) == (action == "play")
        if action == "play":
            stacks[event["stack"]].append(event["value"])
            if event["value"] == 5:
                player.won += len(stacks[event["stack"]])
                stacks[event["stack"]] = []
        if action == "miss":
            assert event["drawn"] is None
        else:
            player.hand.remove(card)
            player.draw(event["drawn"], rules)
        player.free_at = event["ms"]
        past.append((event["ms"], [stack[-1:] for stack in stacks]))
        held = sum(len(p.owned()) + p.won for p in players) + sum(map(len, stacks))
        assert held == sum(map(len, record["decks"]))
        if not player.hand:
            end = "out"
        elif not any(
            fits_anywhere(c, stacks, rules) for c in {c for p in players for c in p.owned()}
        ):
            end = "stuck"
    assert record["end"] == (end or "timeout")
    assert record["ms"] == (past[-1][0] if end else 1000 * rules["max_seconds"])
    left = [len(p.owned()) - (0 if rules["count_hand"] else len(p.hand)) for p in players]
    assert record["scores"] == [max(0, p.won - n) for p, n in zip(players, left, strict=True)]


def follow_game(transcript):
    rules, totals, over = transcript["rules"], [0] * len(transcript["seats"]), False
    for record in transcript["rounds"]:
        assert not over
        follow_round(record, rules)
        totals = [total + score for total, score in zip(totals, record["scores"], strict=True)]
        won = rules["speed"] or max(totals) >= rules["target"]
        over = won or record["end"] == "timeout"
    assert transcript["scores"] == totals
    assert over or len(transcript["rounds"]) == rules["max_rounds"]
    assert transcript["unfinished"] == (record["end"] == "timeout" or not won)


def random_rules(rng):
    return {
        "counts": [
            rng.randint(1, 6),
            rng.randint(1, 6),
            rng.randint(1, 6),
            rng.randint(0, 5),
            rng.randint(0, 5),
        ],
        "wilds": rng.randint(0, 3),
        "wild": rng.choice(["substitute", "capture"]),
        "discard": rng.choice(["stuck", "any"]),
        "recycle": rng.choice(["flip", "shuffle"]),
        "count_hand": rng.random() < 0.5,
        "styles": rng.sample(["digit", "word", "dice", "tally", "fingers"], rng.randint(1, 5)),
        "target": rng.randint(1, 25),
        "speed": rng.random() < 0.5,
        "max_rounds": 3,
        "max_seconds": rng.choice([20, 200]),
    }
