from typing import Any

import click

import simkit
from simkit.cli import flags, process

_FIELDS = (
    "a",
    "b",
    "verdict",
    "difference",
    "ci_low",
    "ci_high",
    "games",
    "margin",
    "seed",
    "unfinished",
)


@click.command("compare")
@click.argument("a")
@click.argument("b")
@flags.strategies("An opponent for both. [default: A and B themselves]")
@click.option(
    "--margin",
    default="0.005",
    metavar="RATE",
    show_default=True,
    help="A gap too small to matter, as 0.005 or 0.5%.",
)
@flags.game
@flags.players
@flags.count("The most games to play; 4M by default.")
@flags.seed
@flags.rules
@click.option(
    "--out", metavar="DIR", help="Where the plot goes. [default: a new folder in results/]"
)
@flags.execution
@flags.as_json
def command(
    a: str, b: str, strategies: tuple[str, ...], out: str | None, as_json: bool, **options: Any
) -> None:
    """Play until it is clear whether A or B is better."""
    import json
    from pathlib import Path

    from simkit.api import running
    from simkit.reporting.document import csv_bytes
    from simkit.runner.store import fresh_path

    flags.take_rules(options)
    running.check_out(out)
    with process.guarding_stdout(as_json):
        result = simkit.compare(a, b, strategies, **options)
    summary = {name: getattr(result, name) for name in _FIELDS}
    if not as_json:
        click.echo(result)
    folder = Path(out) if out else fresh_path("compare")
    plot = running.write_file(folder / "comparison.png", result._chart.render("png"))
    running.write_file(folder / "comparison.csv", csv_bytes(result.history))
    running.write_file(folder / "comparison.json", json.dumps(summary, indent=1).encode())
    if as_json:
        process.print_json(summary | {"out": str(folder)})
    else:
        click.echo(f"The plot is {plot}")
