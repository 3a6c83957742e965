from typing import Any

import click

import simkit
from simkit.cli import flags, process


@click.command("handicap")
@click.argument("a", required=False)
@click.argument("b", required=False)
@flags.strategies("With --resume, your own strategies again.")
@flags.run_options("Games for each amount near the answer; 20,000 by default.")
def command(
    a: str | None, b: str | None, strategies: tuple[str, ...], as_json: bool, **options: Any
) -> None:
    """Find the help that makes A and B even."""
    flags.take_rules(options)
    flags.take_out(options)
    if len(named := [*filter(None, (a, b)), *strategies]) > 2:
        raise simkit.InputError(f"A handicap is between two players, not {len(named)}.")
    with process.guarding_stdout(as_json):
        result = simkit.handicap(*named, **options)
    if as_json:
        facts = {"out": str(result.path), "seed": result.seed, "findings": result.findings}
        facts |= {"weaker": result.weaker, "amounts": process.rows(result.amounts)}
        process.print_json(facts)
    else:
        click.echo(f"{result}\nThe report is {result.path / 'report.html'}")
