"""The replay page in a browser."""

import re

import pytest
from helpers import NASTY_LABELS, ROOT

import simkit
import simkit.games.masks

GAMES = ["petir", "ratuki", "oh_hell", "masks"]
CLIPPED = """[...document.querySelectorAll('.move')].filter(bar => bar.textContent).map(bar => {
    const range = document.createRange(); range.selectNodeContents(bar);
    const [text, own, lane] = [range, bar, bar.parentNode].map(x => x.getBoundingClientRect());
    return text.left < Math.max(own.left, lane.left) || text.right > Math.min(own.right, lane.right);
})"""


@pytest.fixture(scope="module")
def records():
    found = {}
    for game in GAMES:
        field = {NASTY_LABELS[-1]: "random", "<b>x</b>": "random"}
        found[game] = simkit.run_tournament(field, game=game, games=4, seed=1).replay(2)
        if game != "ratuki":
            found[game].review(200)
    return found


def bottom(page, selector):
    box = page.locator(selector).first.bounding_box()
    return box["y"] + box["height"]


def place(page):
    return int(page.input_value("#slider"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", [320, 1200])
@pytest.mark.parametrize("game", GAMES)
def test_a_replay_fits_and_ends_with_the_result(visit, records, game, width, scheme):
    record = records[game]
    page = visit(record.save("game.html"), width, scheme)
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (scheme == "light")
    widest = "Math.max(...story.frames.map((_, i) => (show(i), document.body.scrollWidth)))"
    assert page.evaluate(widest) <= width and page.locator("i, b b").count() == 0
    if game == "ratuki":
        clipped = page.evaluate(f"[30, 60, 90].flatMap(i => (show(i), {CLIPPED}))")
        assert len(clipped) > 15 and not any(clipped)
        assert max(bottom(page, part) for part in (".clock", ".timeline", ".stacks")) < 640
    else:
        page.click("#mistake")
        assert bottom(page, ".mistake") < 640
    page.keyboard.press("End")
    winner = record["scores"].index(max(record["scores"]))
    assert f"{record['seats'][winner]} (seat {winner})" in page.inner_text("#caption")
    assert page.locator(".score").all_inner_texts() == list(map(str, record["scores"]))
    assert page.locator(".winner .score").all_inner_texts() == [str(max(record["scores"]))]
    assert page.locator(".struck, .mover, .active").count() == 0
    first = page.locator(".totals tr").nth(1).locator("td").all_inner_texts()
    assert first == list(map(str, record["rounds"][0]["scores"]))
    assert "The game ends" in page.inner_text(".ending")
    assert bottom(page, ".totals") and page.evaluate("document.body.scrollWidth") <= width


@pytest.mark.parametrize("game", ["petir", "oh_hell"])
def test_a_seat_sees_and_counts_only_its_own_mistakes(visit, records, game):
    page, review = visit(records[game].save("game.html")), records[game]["review"]
    flagged = [move for move in review if move["mistake"]]
    assert page.inner_text("#mistakes summary").startswith(f"{len(flagged)} mistakes")
    page.select_option("#viewer", "1")
    own = [move for move in flagged if move["seat"] == 1]
    remarks = [move for move in review if move["seat"] == 1 and move["verdict"] != "fine"]
    assert page.locator("#mistakes li").count() == len(remarks) and 0 < len(own) < len(flagged)
    for number, move in enumerate(own, 1):
        page.click("#mistake")
        said = f"Mistake {number} of {len(own)}: {move['best']} was better than {move['played']}"
        assert said in page.inner_text(".mistake")
    page.locator("#mistakes li button").first.click()
    assert "Mistake 1 of" in page.inner_text(".mistake")
    assert page.locator(".hand .back").count() > 0 or game != "petir"


def test_a_seat_is_not_told_what_others_discard(visit, records):
    page = visit(records["ratuki"].save("game.html"))
    seen = """story.frames.flatMap(({event}, i) => event?.action === 'discard' && event.seat === 0
        ? (show(i), [byId('caption').textContent, ...[...document.querySelector('.lane')
            .querySelectorAll('.discard')].flatMap(bar => [bar.title, bar.textContent])]) : [])"""
    for seat, is_told in ("", True), ("0", True), ("1", False):
        page.select_option("#viewer", seat)
        texts = list(filter(None, page.evaluate(seen)))
        assert {not text.endswith(("discards a card.", "↓")) for text in texts} == {is_told}
    assert page.locator(".hand .back").count() > 0


def test_the_keyboard_and_the_buttons(visit, records):
    page = visit(records["petir"].save("game.html"))
    page.clock.install()
    page.focus("#next")
    page.keyboard.press("Space")
    assert (place(page), page.inner_text("#auto")) == (1, "Play")
    page.keyboard.press("PageDown")
    first = records["petir"]["rounds"][0]["scores"]
    assert page.locator(".score").all_inner_texts() == list(map(str, first))
    page.keyboard.press("ArrowLeft")
    assert "is closest to the disc" in page.inner_text("#caption")

    page.focus("#viewer")
    before = place(page)
    page.keyboard.press("ArrowDown"), page.keyboard.press("ArrowDown")
    assert (page.input_value("#viewer"), place(page)) == ("1", before)
    page.reload()
    assert (page.input_value("#viewer"), place(page)) == ("1", before)

    page.keyboard.press("End")
    boxes = [button.bounding_box() for button in page.locator("nav button").all()]
    page.keyboard.press("Space")
    assert page.inner_text("#auto") == "Pause" and place(page) < before
    assert boxes == [button.bounding_box() for button in page.locator("nav button").all()]


@pytest.mark.parametrize("control", ["#next", "#speed", "#viewer", "#slider", "#log summary"])
def test_the_keys_work_after_a_control_is_clicked(visit, records, control):
    page = visit(records["masks"].save("game.html"))
    page.clock.install()
    for key in "ArrowRight", "Space":
        page.click(control)
        if control in ("#speed", "#viewer"):
            page.keyboard.press("Escape")
        before = place(page)
        page.keyboard.press(key)
        expected = (before + 1, "Play") if key == "ArrowRight" else (before, "Pause")
        assert (place(page), page.inner_text("#auto")) == expected
    assert (page.input_value("#speed"), page.input_value("#viewer")) == ("1", "")


def test_cards_are_drawn_with_their_columns_and_what_changed(visit, records):
    record = records["masks"]
    page, made = visit(record.save("game.html"), 320, "dark"), record["rounds"][0]["moves"][0]
    card = made["name"].removeprefix("play ")
    assert made["name"].startswith("play ") and page.locator(".changed").count() == 0
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#caption").endswith(f"(seat 0) plays {card}.")
    laid = page.locator(".place.changed", has_text="shown").locator(".new").first.inner_text()
    assert card in laid and f"rank: {simkit.games.masks.Masks.cards[card].rank}" in laid
    assert card in page.inner_text(".mover .gone") and "to move" in page.inner_text(".seat.next")
    page.select_option("#viewer", "2")
    assert page.inner_text("#caption").endswith(f"plays {card}.")  # which it saw being laid down
    hands = [seat.locator(".back").count() for seat in page.locator(".seat").all()]
    assert hands == [1, 1, 0, 1]
    assert f"{card} from seat 0's hand to shown" not in page.inner_text("#detail")
    page.select_option("#viewer", "")
    assert f"{card} from seat 0's hand to shown" in page.inner_text("#detail")
    page.click("#log summary")
    page.wait_for_selector("#log button")
    assert "having no choice" in page.inner_text("#log")
    page.locator("#log button").nth(3).click()
    assert place(page) == 3


def test_petir_keeps_its_labels_on_a_phone_and_ratuki_shows_its_sums(visit, records):
    page = visit(records["petir"].save("game.html"), 320)
    labels = "getComputedStyle(document.querySelector('.hand'), '::before').content"
    assert page.evaluate(labels) == '"hand"' and page.locator(".total").first.is_visible()
    page = visit(records["ratuki"].save("ratuki.html"), 320)
    page.keyboard.press("PageDown"), page.keyboard.press("ArrowLeft")
    sums = [re.findall(r"\d+", line) for line in page.locator(".sum").all_inner_texts()]
    scores = [max(0, int(won) - int(left)) for won, left, *_ in sums]
    assert scores == records["ratuki"]["rounds"][0]["scores"]


def test_a_transcript_without_a_board_still_shows_its_text(visit):
    page = visit(simkit.load(ROOT / "tests/data/release-6fa92a6/own.json").save("old.html"))
    page.keyboard.press("ArrowRight")
    assert "round 0" in page.inner_text(".position") and "chooses" in page.inner_text("#caption")


def test_the_speed_sets_ratukis_clock(visit, records):
    page, reached = visit(records["ratuki"].save("game.html")), []
    page.clock.install(time=0)
    page.clock.pause_at(1000)
    for speed in "1", "4":
        page.select_option("#speed", speed)
        page.click("#first"), page.click("#auto")
        page.clock.run_for(5000)
        reached.append(page.evaluate("story.frames[current].ms"))
    assert reached == pytest.approx([5000, 20_000], rel=0.2)


def test_ties_repeated_names_head_starts_and_unfinished_games(visit):
    nothing = {"scoring": {"face_up": [0] * 8, "face_down": [0] * 8}, "rounds": 1}
    table = ["duck:handicap.points=7"] * 2 + ["duck"]
    tie = simkit.run_tournament(table, lineup=True, games=3, rules=nothing).replay(0)
    page = visit(tie.save("tie.html"), 390)
    page.click("#last")
    assert "Winners, tied at 7: " in page.inner_text("#caption") and "head start" in page.content()
    assert all(f"(seat {seat})" in page.inner_text("#caption") for seat in (0, 1))
    assert page.locator(".winner .score").count() == 2

    cut = simkit.run_tournament(["random"], game="ratuki", games=4, rules={"max_seconds": 5})
    page = visit(cut.replay(0).save("cut.html"), 390)
    page.click("#last")
    assert "unfinished" in page.inner_text("#caption") and page.locator(".winner").count() == 0
