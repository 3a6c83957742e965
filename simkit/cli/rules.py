from typing import Any

import click

from simkit.cli import flags, process


@click.command("rules")
@flags.game
@flags.players
@flags.rules
@flags.as_json
def command(as_json: bool, **options: Any) -> None:
    """Print the rule options as a TOML file, ready to edit."""
    from simkit.lookup import catalogue

    game = options["game"] = catalogue.get(options["game"])
    game.players(options["players"])
    flags.take_rules(options)
    rules = game.rules(options["rules"])
    if as_json:
        process.print_json(rules.to_dict())
        return
    click.echo(f"# {game.title} rules. Save this, edit it, and pass it with --rules FILE.toml.")
    click.echo("".join(f"# Also assumed: {reading}\n" for reading in game.readings))
    click.echo(
        rules.to_toml() or "# It has no options. Declare one with simkit.rule(...).\n", nl=False
    )
