import click

import simkit
from simkit.cli import flags


@click.command("new")
@click.argument("name")
@flags.game
@click.option(
    "--kind",
    type=click.Choice(["strategy", "game"], case_sensitive=False),
    default="strategy",
    show_default=True,
    help="What to write.",
)
def command(name: str, game: str | None, kind: str) -> None:
    """Write a working strategy or game to NAME.py, ready to edit."""
    from simkit.core.text import quoted

    if kind == "game":
        if game:
            raise simkit.InputError("--game says what a strategy is for, so a game takes none.")
        file = quoted(simkit.new_game(name))
        steps = [
            f"check {file}",
            f"tournament --game {file}",
            f"balance --game {file} --vary turns=1,5",
        ]
    else:
        file = quoted(simkit.new_strategy(name, game))
        flag = f" --game {quoted(game)}" if game else ""
        rival = "greedy" if "greedy" in set(simkit.list_strategies(game).name) else "random"
        steps = [f"check {file}{flag}", f"compare {file} {rival}{flag}"]
    click.echo("\n  simkit ".join([f"Wrote {file}. Next:", *steps]))
