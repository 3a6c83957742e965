import click

import simkit
from simkit.cli import flags, process


@click.command("games")
@flags.as_json
def command(as_json: bool) -> None:
    """List the bundled games."""
    listing = process.rows(simkit.list_games())
    if as_json:
        process.print_json({"games": listing})
        return
    for row in listing:
        players = f"{row['players'][0]} to {row['players'][-1]} players"
        click.echo(f"{row['name']:<13} {players:<15} {row['description']}")
    click.echo("\nPlay one with --game NAME. `simkit new NAME --kind game` starts your own.")
