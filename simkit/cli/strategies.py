import click

import simkit
from simkit.cli import flags, process


@click.command("strategies")
@flags.game
@flags.as_json
def command(game: str | None, as_json: bool) -> None:
    """List the bundled strategies and their parameters."""
    from simkit.core.options import rows_of
    from simkit.lookup import catalogue

    played = catalogue.get(game)
    listing = process.rows(simkit.list_strategies(played))
    if as_json:
        process.print_json({"game": played.name, "strategies": listing})
        return
    for row in listing:
        click.echo(f"{row['name']:<10} {row['description']}{' (slow)' if row['slow'] else ''}")
        for name, spec in row["parameters"].items():
            click.echo(f"{'':<12} {name + '=' + str(spec['default']):<20} {spec['help']}")
    for trait, kind in played.strategy_type._trait_kinds.items():
        click.echo(f"\nEvery strategy also takes {trait}=PRESET and these:")
        for name, value, meaning, _ in rows_of(kind()):
            click.echo(f"  {f'{trait}.{name}={value}':<30} {meaning}")
    click.echo("\nSet parameters with -s NAME:key=value,key=value")
