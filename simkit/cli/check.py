from typing import Any

import click

import simkit
from simkit.cli import flags, process


@click.command("check")
@click.argument("strategy", metavar="FILE")
@click.option("--game", metavar="NAME", help="[default: the one that the file is written for]")
@flags.players
@flags.count("Games against each bundled strategy.")
@click.option("--seed", default=0, metavar="N", show_default=True, help="Fixes all chance.")
@flags.rules
@click.option(
    "--move-timeout",
    default=10.0,
    metavar="SECONDS",
    show_default=True,
    help="Fail if one move takes longer.",
)
@flags.as_json
def command(strategy: str, as_json: bool, **options: Any) -> None:
    """Check that a strategy is sound, and see how it fares.

    FILE is named as for -s. The exit status is 1 if a check fails.
    """
    from simkit.core import entries

    with process.guarding_stdout(as_json):
        game = entries.game_written_for(options["game"], strategy)
        options["game"] = game.name
        flags.take_rules(options)
        checkups = [
            simkit.check(entries.typed(e), **options) for e in entries.resolve(game, strategy)
        ]
    ok = all(checkup.ok for checkup in checkups)
    if as_json:
        each = [
            {"strategy": c.strategy, "ok": c.ok, "findings": process.rows(c.findings)}
            for c in checkups
        ]
        process.print_json({"ok": ok, "strategies": each})
    else:
        click.echo("\n\n".join(map(repr, checkups)))
    click.get_current_context().exit(0 if ok else 1)
