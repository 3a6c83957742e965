from typing import Any

import click

import simkit
from simkit.cli import flags, process


@click.command("check")
@click.argument("strategy", metavar="FILE")
@click.option("--game", metavar=flags.GAME, help="[default: the one the strategy is written for]")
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
    """Check that a strategy or a game is sound, and see how a strategy fares.

    FILE is named as for -s or --game. The exit status is 1 if a check fails.
    """
    from simkit.commands.check.run import games_named
    from simkit.lookup import entries

    def check(subject: Any, game: Any) -> "simkit.Checkup":
        flags.take_rules(given := options | {"game": game})
        return simkit.check(subject, **given)

    with process.guarding_stdout(as_json):
        game_list = games_named(strategy)
        checkups = [check(game, game) for game in game_list]
        sound = [game for game, checkup in zip(game_list, checkups, strict=True) if checkup.ok]
        own = {entry: game for game in reversed(sound) for entry in game.own_entries}
        if not game_list:
            game = entries.game_written_for(options["game"], strategy)
            own = {entries.typed(entrant): game for entrant in entries.resolve(game, strategy)}
        checkups += [check(entry, game) for entry, game in own.items()]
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
