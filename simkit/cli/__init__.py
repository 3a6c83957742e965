"""The `simkit` command. Its modules import only click until a command runs, so `--help` is fast."""

import importlib

import click

from simkit._version import __version__
from simkit.cli.process import Commands

_COMMANDS = """tournament compare balance handicap impact report explain replay play new check tune
    train games strategies rules"""
"""Each is a module of this package."""


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="simkit")
def main() -> None:
    """Tournament simulation and strategy analytics for card, dice and board games.

    Start with `simkit tournament`.
    """


for name in _COMMANDS.split():
    main.add_command(importlib.import_module(f"{__name__}.{name}").command)
