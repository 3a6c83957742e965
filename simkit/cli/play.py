from typing import Any

import click

import simkit
from simkit.cli import flags


@click.command("play")
@flags.strategies("An opponent; the list repeats to fill the table. [default: a strong one]")
@flags.game
@flags.players
@click.option("--seat", default=0, metavar="N", show_default=True, help="Your seat.")
@flags.seed
@flags.rules
@click.option("--out", metavar="FILE.json", help="The transcript's file. [default: in results/]")
def command(strategies: tuple[str, ...], **options: Any) -> None:
    """Play a game yourself, in the terminal."""
    flags.take_rules(options)
    flags.take_out(options)
    simkit.play(strategies or None, **options)
