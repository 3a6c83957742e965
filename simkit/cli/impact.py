from typing import Any

import click

import simkit
from simkit.cli import flags, process


@click.command("impact")
@flags.strategies("Who plays in every seat. [default: the strongest that it can afford]")
@click.option(
    "--margin",
    metavar="RATE",
    help="The win rate that a ban must cost, for a must-have. [default: 0.1]",
)
@click.option("--adjust", metavar="COLUMN", help="Find new numbers for the broken cards.")
@click.option(
    "--question", metavar="NAME", help="The one to go by. [default: with most cards on offer]"
)
@click.option("--keep", metavar="CARD", multiple=True, help="One that --adjust is to leave alone.")
@flags.run_options("The most games for an option; by default what takes some seconds.")
def command(strategies: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find the cards or moves that are too strong, traps or dead."""
    flags.take_rules(options)
    flags.take_out(options)
    with process.guarding_stdout(as_json):
        result = simkit.impact(strategies, **options)
    if as_json:
        facts = process.facts(result, ("seed", "player", "margin", "question", "findings"))
        tables = "options", "dealt", "prices", "proof"
        facts |= {name: process.rows(getattr(result, name)) for name in tables}
        process.print_json(facts | {"out": str(result.path), "warnings": result._document.warnings})
    else:
        table = f"The new table is {result.cards}\n" if result.changes else ""
        click.echo(f"{result}\n\n{table}The report is {result.path / 'report.html'}")
