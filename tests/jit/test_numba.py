"""simkit beside numba: users' `@njit` functions, our kernels in theirs, and the shared process."""

import os
import sys
import threading

import numba
import numpy as np
import pytest
from helpers import process, strategy_file, write
from twins import compare_values, define

import simkit
from simkit import petir

pytestmark = pytest.mark.filterwarnings("error::simkit.SlowStrategyWarning")

HELPERS = """
    from numba import njit
    WEIGHTS = np.arange(300_000.0)
    @njit
    def mix(x): return ((x * 6364136223846793005 + 1442695040888963407) >> 33) % 10
    @njit
    def power(a, b=2): return a ** b
    @njit
    def arrays(a): return a.sum(), a[::-1], a * 2.5
    @njit
    def fill(a): a[0] = 5.5
    @njit
    def maybe(x): return x if x > 4 else None
    @njit
    def widths(x): return np.float32(x) / np.float32(3), np.int8(x * 50), x > 2
    @njit(fastmath=True)
    def weigh(i): return WEIGHTS[i : i + 99].sum() / 7
    @njit("float64(float64)")
    def half(x): return x / 2
    @njit
    def apply(f, x, how): return f(x) if how == "once" else 0
    @njit
    def evens(cards): return [card for card in cards if card % 2 == 0]
    @njit
    def roll(rng, mask):
        order = np.arange(5)
        rng.shuffle(order)
        return rng.below(6), rng.random(), rng.choice((1, 2)), order, petir.random_card(mask, rng)
    @njit
    def divide(a, b): return a // b
    @njit
    def pop(cards): return cards.pop()
    @njit
    def keep(cards): return cards
    @njit
    def same(a, b):
        a[0] += 1
        seen = b[0]
        a[0] -= 1
        return seen
    class Tools:
        @staticmethod
        @njit
        def wrapped(x): return x << 62
"""


@pytest.mark.parametrize(
    "values",
    [
        "mix(12345 + view.disc), power(2, -view.disc), power(b=0.5, a=3), Tools().wrapped(view.disc)",
        "arrays(view.face_up), fill(a := np.zeros(2, int)), a, maybe(view.disc), widths(view.disc)",
        "weigh(view.disc), half(view.disc), apply(mix, view.disc, 'once'), max(hand, key=mix)",
        pytest.param("evens(hand), roll(rng, view.hand)", marks=pytest.mark.long),
    ],
)
def test_a_users_function_means_what_numba_makes_of_it(values):
    assert set(compare_values(f"return {values}", HELPERS)) == {"equal"}


def test_what_it_raises_or_changes_is_left_to_plain_python():
    assert set(compare_values("return divide(3, view.position)", HELPERS)) == {
        "equal",
        "both raise",
    }
    (outcome,) = compare_values("return pop(hand), hand", HELPERS)
    assert outcome.startswith("left to Python: pop() raises, or changes or returns its list")


@pytest.mark.long
@pytest.mark.parametrize("body", ["keep(hand).append(1)\nreturn hand", "return same(hand, hand)"])
def test_a_list_keeps_its_identity(body):
    (outcome,) = compare_values(body, HELPERS)
    assert outcome.startswith("left to Python")


@pytest.mark.parametrize("kind", [np.uint8, np.int8, np.uint64])
def test_the_kernels_take_any_kind_of_integer(kind):
    for function in petir.number, petir.colour, petir.count, petir.colour_mask, petir.number_mask:
        assert function(kind(3)) == function(3) and type(function(kind(3))) is int
    assert petir.strike_order(kind(2), kind(5)) == 6
    below = numba.njit(lambda rng, n: rng.below(n))
    assert repr(below(simkit.Rng.seeded(1), kind(99))) == repr(simkit.Rng.seeded(1).below(99))


PICK = """
    import simkit
    from numba import njit
    SALT = {salt}
    @njit{options}
    def mix(x): return ((x * 6364136223846793005 + {step} + SALT) >> 33) % 10
    class Pick(simkit.Game):
        seats, moves = 2, 10
        def legal_moves(self): return range(10)
        def play(self, move, rng):
            self.scores[0], self.scores[1] = move, mix(move)
            self.end_round()
    class Bot(Pick.Strategy):
        def choose(self, view, rng): return mix(12345 + view.round)
"""


def wrapped_mix(x, step):
    return (((x * 6364136223846793005 + step + 2**63) % 2**64 - 2**63) >> 33) % 10


@pytest.mark.parametrize("options", ["", "(cache=True)"])
def test_an_edit_changes_the_next_run_in_both_modes(options):
    found = set()
    for step, salt in (1 << 40, 0), (3 << 40, 0), (3 << 40, 1 << 41), (1 << 40, 0):
        file = write("pick.py", PICK.format(step=step, salt=salt, options=options))
        found.add(move := wrapped_mix(12345, step + salt))
        for compiled in True, False:
            run = simkit.run_tournament([file], game=file, games=2, compiled=compiled)
            assert run.games.score.tolist() == [move, wrapped_mix(move, step + salt)] * 2
    assert len(found) == 3


def test_a_global_that_numba_froze_is_frozen_in_a_run_and_in_no_later_one():
    source = f"if True:{PICK.format(step=0, salt=1 << 40, options='')}"
    stale, fresh = define(source), define(source)
    frozen = stale["mix"](12345)
    for names in stale, fresh:
        names["SALT"] = 5 << 40
    for names, move in (stale, frozen), (fresh, wrapped_mix(12345, 5 << 40)):
        assert simkit.run_tournament([names["Bot"]], games=2).games.score[0] == move
    assert frozen != move


def test_a_view_for_numba_is_an_error_that_says_what_to_do():
    top = "import numba\n@numba.njit\ndef pick(view): return view.legal_moves()[0]"
    with (
        pytest.warns(simkit.SlowStrategyWarning, match="has @njit, and is given a View"),
        pytest.raises(simkit.StrategyError, match=r"(?s)return pick\(view\).*take @njit off"),
    ):
        simkit.run_tournament([strategy_file("return pick(view)", top=top)], games=4)


def test_the_public_kernels_can_be_called_from_njit():
    def use(tricks, discs, card):
        hand = petir.colour_mask(petir.colour(card)) & ~petir.number_mask(petir.number(card))
        listed = petir.count(hand), petir.cards(hand)[-1], petir.strike_order(3, 5)
        return petir.judge(tricks, discs), petir.judge(tricks[:, :3], 5), listed

    rng, jitted = np.random.default_rng(0), numba.njit(use)
    given = rng.integers(40, size=(200, 4)), rng.integers(1, 9, 200), 15
    assert all(map(np.array_equal, jitted(*given), use(*given))) and use(*given)[2] == (7, 14, 4)
    for tricks, discs in (given[0] + 1, given[1]), (given[0], given[1][:5].copy()):
        with pytest.raises(simkit.InputError, match="judge needs"):
            jitted(tricks, discs, 0)


@pytest.mark.filterwarnings("ignore::simkit.SlowStrategyWarning")
def test_frozen_globals_hold_for_any_number_of_workers(monkeypatch):
    monkeypatch.setattr("simkit.runs.pool._PROCESSES_AFTER", 0)
    slow = "\n    class Slow(Pick.Strategy):\n        def choose(self, view, rng): return len('{}'.format(1))"
    names = define(f"if True:{PICK.format(step=0, salt=1 << 40, options='')}{slow}")
    frozen, names["SALT"] = names["mix"](12345), 5 << 40
    games = simkit.run_tournament([names["Bot"], names["Slow"]], games=200, workers=2).games
    assert set(games.query("strategy == 'Bot' and seat == 0").score) == {frozen}


@pytest.mark.filterwarnings("ignore:Bot keeps state")
def test_empty_gives_zeros_to_a_strategy_and_stays_itself_for_all_others():
    seen, real = [], np.empty

    def dirty():
        np.full(40, 7.0)  # its memory is the next to be handed out
        return np.empty(40)

    class Bot(petir.Strategy):
        def choose(self, view, rng):
            other = threading.Thread(target=lambda: seen.append(dirty().any()))
            other.start(), other.join()
            assert np.empty is real and not dirty().any()
            return petir.cards(view.legal)[0]

    simkit.run_tournament([Bot], games=4, rules={"rounds": 1}, compiled=False)
    assert any(seen) and dirty().any()


BESIDE = """
    import re, sys
    import numba, numpy as np

    def theirs():
        def pick(a, limit):
            total = 0
            for x in a:
                if x > limit and x % 3:
                    total += x * x
                elif x < -limit:
                    total ^= x >> 2
                limit = total if total & 8 else limit
            return total
        jitted = numba.njit(pick)
        assert jitted(np.arange(-50, 50), 7) == pick(np.arange(-50, 50), 7)
        return re.findall(r"(?m)^\\t([a-z]+)\\t", jitted.inspect_asm(jitted.signatures[0]))

    def settings():
        switches = {name: str(value) for name, value in vars(numba.config).items() if name.isupper()}
        return switches, np.empty, np.empty_like, sys.getrecursionlimit()

    before, code = settings(), sys.argv[1] == "simkit last" and theirs()
    if sys.argv[1] != "no simkit":
        import simkit
        simkit.run_tournament(["bot.py"], games=4, progress=False)
    assert settings() == before and code in (False, theirs())
    print(theirs())
"""


@pytest.mark.long
def test_a_users_numba_code_compiles_to_the_same_instructions_before_after_and_without_simkit():
    strategy_file("return petir.cards(view.legal)[int(np.sort(np.empty(2))[0])]")
    script, listings = write("beside.py", BESIDE), set()
    for order in "no simkit", "simkit first", "simkit last":
        env = os.environ | {"SIMKIT_CACHE_DIR": order}
        listings.add(process(script, order, program=[sys.executable], env=env).stdout)
    assert len(listings) == 1 and "imul" in listings.pop().replace("madd", "imul")


@pytest.mark.long
def test_numbas_debugging_switch_changes_no_game():
    words = "tournament -s duck -s random --games 40 --seed 1 --no-report --out".split()
    process(*words, "usual")
    env = os.environ | {"NUMBA_DISABLE_JIT": "1", "SIMKIT_CACHE_DIR": "cache"}
    assert "Warning" not in process(*words, "off", env=env).stderr
    script = "from simkit import petir; print(petir.judge([[0, 4, 7]], 5)[0])"
    assert process("-c", script, program=[sys.executable], env=env).stdout == "1\n"
    assert simkit.load("off").games.equals(simkit.load("usual").games)
