"""The `simkit` command. Its modules import only click until a command runs, so `--help` is fast."""

import click

from simkit._version import __version__
from simkit.cli import (
    balance,
    check,
    compare,
    explain,
    games,
    handicap,
    new,
    play,
    replay,
    report,
    rules,
    strategies,
    tournament,
    train,
    tune,
)
from simkit.cli.process import Commands


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="simkit")
def main() -> None:
    """Tournament simulation and strategy analytics for card, dice and board games.

    Start with `simkit tournament`.
    """


for module in (
    tournament,
    compare,
    balance,
    handicap,
    report,
    explain,
    replay,
    play,
    new,
    check,
    tune,
    train,
    games,
    strategies,
    rules,
):
    main.add_command(module.command)
