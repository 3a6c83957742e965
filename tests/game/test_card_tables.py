"""A card table as people save it."""

import dataclasses
import pickle
from pathlib import Path

import pandas as pd
import pytest
from card_games import CSV, ROWS

import simkit

COLUMNS = "name", "count", "cost", "coins", "points", "weight", "effect", "is_action"
SEMICOLONS = CSV.replace(",", ";").replace("0.5", "0,5")


def contents(cards):
    return [[(type(v := getattr(card, name)), v) for name in COLUMNS] for card in cards]


def read(content, encoding="utf-8", **options):
    Path("cards.csv").write_bytes(content.encode(encoding))
    return simkit.cards(Path("cards.csv").resolve(), **options)


def test_columns_are_attributes_and_empty_cells_fit_their_column():
    cards = read(CSV)
    coin, gem = cards["Coin"], cards[1]
    assert (coin.cost, coin.weight, coin.effect, gem.weight) == (0, 0.0, "", 0.5)
    assert coin.is_action is False and cards["Echo"].is_action is True
    assert {name for name in dir(coin) if name[0] != "_"} == set(COLUMNS)
    assert coin and coin == "Coin" != gem and {"Coin": 1}[coin] == 1 and len(set(cards.all())) == 6
    assert cards.all().count("Gem") == 12 and sorted([gem, coin]) == ["Coin", "Gem"]
    assert contents(pickle.loads(pickle.dumps(cards))) == contents(cards)
    assert [card.count for card in read("name\nA\nB\n")] == [1, 1]
    with pytest.raises(KeyError, match="Gem"):
        cards["Gen"]


@pytest.mark.parametrize(
    "text, encoding",
    [
        (SEMICOLONS, "utf-8-sig"),
        (CSV.replace(",", "\t"), "utf-16"),
        (CSV.replace("0.5", '"0,5"').replace("\n", "\r\n"), "utf-8"),
        (CSV.replace(",", " , ").replace("\n", "\r"), "utf-8"),
        (CSV.replace("name,count", "Name,COUNT").replace("is action", "Is Action?"), "utf-8"),
        ("My cards, version 2\n,,,\n" + CSV.replace("\n", ",,\n\n,,,,\n"), "utf-8"),
        ("sep=;\n" + SEMICOLONS.replace("yes", "TRUE").replace(";30;", ";30,0;"), "utf-8"),
        ("".join(f",{line}\n" for line in CSV.splitlines()), "utf-8"),
    ],
)
def test_a_file_as_it_is_really_saved_gives_the_same_cards(text, encoding):
    assert contents(read(text, encoding)) == contents(simkit.cards(ROWS))


def test_workbooks_frames_and_dataclasses_give_the_same_cards():
    frame, book = pd.DataFrame(ROWS), Path("cards.xlsx").resolve()
    with pd.ExcelWriter(book) as sheets:
        pd.DataFrame({"notes": ["none"]}).to_excel(sheets, sheet_name="Notes")
        frame.to_excel(sheets, sheet_name="Base", startrow=2, startcol=1, index=False)
    row = dataclasses.make_dataclass("Row", [(name, object, None) for name in COLUMNS])
    for source in book, frame, frame.set_index("name"), [row(**each) for each in ROWS]:
        assert contents(simkit.cards(source)) == contents(read(CSV))
    with pd.ExcelWriter(book, mode="a") as sheets:
        frame[:2].to_excel(sheets, sheet_name="More", index=False)
    with pytest.raises(simkit.InputError, match="'Base', 'More'. Pick one"):
        simkit.cards(book)
    assert len(simkit.cards(book, sheet="More")) == 2


@pytest.mark.parametrize(
    "text, words",
    [
        (CSV + "gem,1\n", "'gem' in row 8, column 'name', and in row 3"),
        (CSV.replace("Gem,12,3", "Gem,12,three"), "'three' in row 3, column 'cost'"),
        (
            CSV.replace("points", "Cost"),
            "`cost` twice in its header: column C, 'cost', and column E",
        ),
        (CSV.replace("0.5,,", "0,5,,x"), "row 3, column I, which has no heading"),
        (SEMICOLONS.replace("Gem;12;3", "Gem;12;1.000"), "row 3, column 'cost', which may mean"),
        (CSV.replace("Gem,12", "Gem,1.5"), "row 3, column 'count'"),
        (CSV.replace("Gem,", ","), "needs a name .* in row 3"),
        (CSV + "TOTAL:,70\n", "'TOTAL:' in row 8, column 'name', which looks like a row of sums"),
        ('name,text\nA,"Sharp\nB,Blunt\n', "Is a quote left open"),
        (CSV.replace("name", "title"), 'no column "name"'),
        ("name,count\n", "0 kinds"),
        ("name,count\nA,40000\n", "the limit is 32,768"),
        pytest.param("name\n" + "\n".join(map(str, range(4097))), "1 to 4,096", id="many"),
    ],
)
def test_a_faulty_table_is_refused_with_its_row_and_column(text, words):
    with pytest.raises(simkit.InputError, match=f"cards.csv .*{words}"):
        read(text)


def test_ranks_can_be_read_as_text_and_other_encodings_are_named():
    assert [c.rank for c in read("name,rank\na,9\nb,10\nc,J\n", text=["Rank"])] == ["9", "10", "J"]
    with pytest.raises(simkit.InputError, match="UTF-8"):
        read("name\nÉpée\n", "cp1252")


def test_a_column_of_whole_numbers_takes_fractions_only_as_floats():
    assert [type(card.cost) for card in read("name,cost\nA,1\n", floats=["Cost"])] == [float]
    with pytest.raises(simkit.InputError, match=r"floats=\['rank'\]"):
        simkit.Table("masks", rules={"Valet.rank": 1.5})
