import click

import simkit
from simkit.cli import flags, process


@click.command("report")
@click.argument("run")
@click.option(
    "--format",
    default="html",
    metavar="KIND",
    show_default=True,
    help="html for the page; png, svg or pdf for its figures.",
)
@click.option("--out", metavar="PATH", help="The page, or the figures' folder. [default: in RUN]")
@flags.as_json
def command(run: str, format: str, out: str | None, as_json: bool) -> None:
    """Write the report of a run."""
    result = simkit.load(run)
    if not hasattr(result, "report"):
        raise simkit.InputError(f"{run} is a transcript, not a run. `simkit replay` shows it.")
    files = [str(file) for file in result.report(out, format)]
    findings = [*result._document.warnings, *result._document.lines]
    if as_json:
        process.print_json({"files": files, "complete": result.complete, "findings": findings})
    else:
        click.echo("\n".join([*findings, "", *(f"Wrote {file}" for file in files)]))
