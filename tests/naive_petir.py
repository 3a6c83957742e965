"""Petir as the rulebook tells it, with lists and no cleverness. It shares no code with simkit."""

ICONS = {1: 4, 2: 3, 3: 2, 4: 1, 5: 1, 6: 2, 7: 3, 8: 4}
COLOURS = {"R": "red", "B": "blue", "Y": "yellow", "P": "purple", "G": "green"}


def number(card):
    return int(card[1])


def struck(numbers, disc):
    closest = min(abs(n - disc) for n in numbers)
    lowest = min(n for n in numbers if abs(n - disc) == closest)
    return max(position for position, n in enumerate(numbers) if n == lowest)


def points(card, face_up, scoring):
    if isinstance(scoring, dict):
        return scoring["face_up" if face_up else "face_down"][number(card) - 1]
    icons = ICONS[number(card)]
    up, down = {
        "penalty": (-icons, -icons),
        "rescue": (-icons, 1),
        "strike": (icons, -1),
        "collect": (icons, icons),
    }[scoring]
    return up if face_up else down


def animal(card, dogs):
    numbers = dogs[COLOURS[card[0]]] if isinstance(dogs, dict) else dogs
    return "D" if number(card) in numbers else "C"


def follow_round(record, rules, leader):
    """Check a round. Returns what each mover knew, and the points of each trick by seat."""
    hands, players = [list(hand) for hand in record["hands"]], len(record["hands"])
    deck = [colour + str(n) for colour in list(COLOURS)[: players + 1] for n in range(1, 9)]
    assert sorted(sum(hands, record["extra"])) == sorted(deck)
    assert all(len(hand) == 10 for hand in hands) and len(record["tricks"]) == 10
    assert record["leader"] == leader
    if rules["side"] == "A":
        assert record["layout"] == rules["layout"]
    else:
        assert sorted(record["layout"]) == sorted(rules["bag"])

    piles = {
        kind: [c for c in record["extra"] if animal(c, rules["dogs"]) == kind] for kind in "CD"
    }
    disc, moves, gains, voids = rules["start"], [], [], [set() for _ in hands]
    for trick in record["tricks"]:
        table, icon = [], record["layout"][disc - 1]
        for position, card in enumerate(trick["cards"]):
            seat = (leader + position) % players
            following = [c for c in hands[seat] if table and c[0] == table[0][0]]
            legal = following or list(hands[seat])
            moves.append(
                {
                    "seat": seat,
                    "hand": sorted(hands[seat]),
                    "legal": sorted(legal),
                    "table": sorted(table),
                    "cat_pile": sorted(piles["C"]),
                    "dog_pile": sorted(piles["D"]),
                    "unseen": sorted(c for s in range(players) if s != seat for c in hands[s]),
                    "disc": disc,
                    "icon": "OCD".index(icon),
                    "position": position,
                    "trick": len(gains),
                    "target": table[struck(list(map(number, table)), disc)] if table else None,
                    "voids": [sorted(colours) for colours in voids],
                    "round_scores": [sum(gain[s] for gain in gains) for s in range(players)],
                }
            )
            assert card in legal
            if table and not following:
                voids[seat].add(table[0][0])
            hands[seat].remove(card)
            table.append(card)
        position = struck(list(map(number, table)), disc)
        leader = (leader + position) % players
        assert trick["struck"] == leader
        if icon == "O":
            gain = points(table.pop(position), True, rules["scoring"])
        else:
            gain = sum(points(card, False, rules["scoring"]) for card in piles[icon])
            piles[icon] = []
        gains.append([gain if seat == leader else 0 for seat in range(players)])
        for card in table:
            piles[animal(card, rules["dogs"])].append(card)
        disc = 1 if disc == 8 else disc + 1
    assert record["scores"] == [sum(column) for column in zip(*gains, strict=True)]
    return moves, gains


def follow_game(transcript):
    rules, players, rounds = transcript["rules"], len(transcript["seats"]), transcript["rounds"]
    assert len(rounds) == (players if rules["rounds"] == "players" else rules["rounds"])
    followed = [follow_round(r, rules, index % players) for index, r in enumerate(rounds)]
    assert transcript["scores"] == [sum(r["scores"][s] for r in rounds) for s in range(players)]
    return followed


def random_rules(rng):
    def numbers():
        return rng.sample(range(1, 9), rng.randint(0, 8))

    table = {face: [rng.randint(-9, 9) for _ in range(8)] for face in ("face_up", "face_down")}
    return {
        "side": rng.choice("AB"),
        "start": rng.randint(1, 8),
        "layout": "".join(rng.choices("OCD", k=8)),
        "bag": "".join(rng.choices("OCD", k=8)),
        "dogs": rng.choice([numbers(), {colour: numbers() for colour in COLOURS.values()}]),
        "scoring": rng.choice(["penalty", "rescue", "strike", "collect", table]),
        "rounds": rng.choice(["players", 1, 2, 5]),
    }
