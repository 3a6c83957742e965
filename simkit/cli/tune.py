from typing import Any

import click

import simkit
from simkit.cli import flags, process

_FIELDS = """entry parameters improved gain ci_low ci_high start_win_rate win_rate objective
    start_score score seed""".split()


@click.command("tune")
@click.argument("strategy", required=False)
@flags.strategies("An opponent. [default: the strategy as it starts]")
@click.option(
    "--parameter",
    "parameters",
    metavar="NAME[=LOW:HIGH]",
    multiple=True,
    help="Tune this one. [default: all numeric ones]",
)
@click.option("--generations", type=int, metavar="N", help="[default: 30]")
@flags.objective
@flags.run_options("The whole budget of games.")
def command(
    strategy: str | None,
    strategies: tuple[str, ...],
    parameters: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Find better values for a strategy's parameters."""
    from simkit.core.text import quoted

    flags.take_rules(options)
    flags.take_out(options)
    with process.guarding_stdout(as_json):
        result = simkit.tune(strategy, strategies, parameters=parameters or None, **options)
    if as_json:
        process.print_json(process.facts(result, _FIELDS) | {"out": str(result.path)})
    else:
        notes = "".join(f"{note}\n" for note in result._document.warnings)
        report = f"The report is {result.path / 'report.html'}"
        click.echo(f"{result}\n\n  -s {quoted(result.entry)}\n\n{notes}{report}")
