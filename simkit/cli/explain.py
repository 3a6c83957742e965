from typing import Any

import click

import simkit
from simkit.cli import flags, process


@click.command("explain")
@click.argument("run")
@click.argument("label")
@flags.strategies("Your own strategies again, if the run has any.")
@flags.own_game
@flags.count("Games to review. By default, as many as half a minute allows.")
@click.option("--out", metavar="DIR", help="Where the report goes. [default: a folder in RUN]")
@flags.execution
@flags.as_json
def command(
    run: str, label: str, strategies: tuple[str, ...], out: str | None, as_json: bool, **rest: Any
) -> None:
    """Say where an entrant of a tournament loses its points."""
    from simkit.runs.store import Store

    Store.open(run, "tournament")
    with process.guarding_stdout(as_json):
        found = simkit.load(run).explain(label, strategies=strategies or None, **rest)
    page = found.report(out)[0]
    if as_json:
        facts = {key: getattr(found, key) for key in "label games cost ci_low ci_high".split()}
        tables = {name: process.rows(getattr(found, name)) for name in ("situations", "positions")}
        process.print_json(facts | {"out": str(page.parent), "findings": found.findings} | tables)
        return
    click.echo(f"{found}\n")
    for section in found._document.sections:
        section.tables[0].print(process.console())
        click.echo()
    click.echo(f"The report, with those positions to replay, is {page}")
