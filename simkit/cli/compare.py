from typing import Any

import click

import simkit
from simkit.cli import flags, process


@click.command("compare")
@click.argument("a", required=False)
@click.argument("b", required=False)
@flags.strategies("An opponent for both. [default: A and B themselves]")
@click.option(
    "--margin",
    metavar="RATE",
    help="A gap too small to matter: a win rate, as 0.005 or 0.5%, or by score, points.",
)
@flags.objective
@flags.run_options("The most games to play; 4M by default.")
def command(
    a: str | None, b: str | None, strategies: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Play until it is clear whether A or B is better."""
    flags.take_rules(options)
    flags.take_out(options)
    with process.guarding_stdout(as_json):
        result = simkit.compare(a, b, strategies, **options)
    if as_json:
        process.print_json(result._facts | {"out": str(result._run.path)})
    else:
        notes = "".join(f"{note}\n" for note in result._document.warnings)
        click.echo(f"{result}\n{notes}The report is {result._run.path / 'report.html'}")
