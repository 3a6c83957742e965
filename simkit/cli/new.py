import click

import simkit
from simkit import games
from simkit.cli import flags


@click.command("new")
@click.argument("name")
@flags.game
def command(name: str, game: str | None) -> None:
    """Write a working strategy to NAME.py, ready to edit."""
    from simkit.core.text import quoted

    file = quoted(simkit.new_strategy(name, game or games.DEFAULT))
    flag = f" --game {game}" if game else ""
    click.echo(f"Wrote {file}. Next:\n  simkit check {file}\n  simkit compare {file} greedy{flag}")
