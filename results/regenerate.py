"""Plays the studies that are kept here, and writes their summaries and plots."""

from pathlib import Path
from typing import Any

import simkit

HERE = Path(__file__).parent


def publish(name: str, title: str, command: str, lines: list[str], plots: dict[str, str]) -> None:
    pictures = [f"![{caption}]({plot}.png)" for plot, caption in plots.items()]
    source = f"From `{command}`; `python results/regenerate.py` rewrites this page."
    text = "\n\n".join([f"# {title}", source, "\n".join(lines), *pictures])
    (HERE / name / "README.md").write_text(text + "\n", "utf-8")


def draw(
    result: simkit.Result | simkit.Balance | simkit.Impact, name: str, plots: dict[str, str]
) -> None:
    for file in result.report(HERE / name, "png"):
        if file.stem not in plots:
            file.unlink()


def ladder() -> None:
    result = simkit.run_tournament(seed=1)
    lines = [
        "A million four-player games under the default rules, in which side A's layout, the",
        "dog/cat split, the scoring and the number of rounds are assumed. A fair share is 25%.\n",
        "| strategy | win rate | 95% interval | mean score |\n|---|---|---|---|",
        *(
            f"| `{row.strategy}` | {row.win_rate:.2%} | {row.ci_low:.2%} to {row.ci_high:.2%} "
            f"| {row.mean_score:.1f} |"
            for row in result.standings.itertuples()
        ),
    ]
    plots = {"win_rates": "Win rates", "head_to_head": "Head to head"}
    draw(result, "petir-ladder", plots)
    publish("petir-ladder", "The Petir ladder", "simkit tournament --seed 1", lines, plots)


def sides() -> None:
    study = simkit.balance(effort="thorough", seed=1)
    plots = {
        "variants": "The two sides",
        "fairness": "How often the first leader wins a round on each side",
        "skill": "How often a better player wins on each side",
        "swing": "How often the leader at half time loses on each side",
        "layouts_leader_edge_4": "Side A among all layouts, with planners",
    }
    lines = [f"- {finding}" for finding in study.findings]
    draw(study, "petir-sides", plots)
    command = "simkit balance --effort thorough --seed 1"
    publish("petir-sides", "Side A against side B", command, lines, plots)


def tideport() -> None:
    found = simkit.impact("trader", game="tideport", seed=1)
    plots = {"cost": "What each card of Tideport is worth, against its cost"}
    draw(found, "tideport-cards", plots)
    command, lines = "simkit impact --game tideport -s trader --seed 1", found.findings
    publish("tideport-cards", "Tideport's cards", command, [f"- {line}" for line in lines], plots)


def cards() -> None:
    given: dict[str, Any] = {"players": 4, "games": 100_000, "effort": "quick", "seed": 1}
    study = simkit.balance({"side": ["A", "B"]}, strategies=["learned"], **given)
    lines = [f"- {line}" for line in study.findings if "dealt" in line or "the deal" in line]
    lines += [
        "\nSide A's layout and the scoring are assumed. `simkit impact -s learned` has each card."
    ]
    plots = {"by_dealt": "What each number in a first hand is worth"}
    draw(study, "petir-cards", plots)
    flags = " ".join(f"--{name} {value}" for name, value in given.items())
    command = f"simkit balance --vary side=A,B -s learned {flags}"
    publish("petir-cards", "Which cards win", command, lines, plots)


if __name__ == "__main__":
    ladder()
    sides()
    cards()
    tideport()
