"""What the results of all kinds of run share: a folder, a report and summary files."""

import abc
import shutil
import weakref
from collections.abc import Iterator, Sequence
from pathlib import Path

from simkit.core import text
from simkit.core.handicap import ADDED_AT_THE_END
from simkit.report.chart import FORMATS, Axes, Figure
from simkit.report.document import Document, Section, snippet
from simkit.runs import code_changes, command_lines, manifests, set_aside
from simkit.runs.store import PathName, Store, write_file

REPORT = "report.html"


class RunResult(abc.ABC):
    def __init__(self, run: Store, complete: bool) -> None:
        self._run, self._home = run, run.path.absolute()
        self.path: Path = self._home
        self.seed: int = run.manifest["seed"]
        self.complete = complete
        """False for a run that was stopped early."""

    def report(self, path: PathName | None = None, format: str = "html") -> list[Path]:
        """Write the report as one HTML file, or its figures into a folder as png, svg or pdf."""
        format = text.choice("format", format, ("html", *FORMATS))
        report, target = self._document, Path(path or self._home).expanduser()
        if format == "html":
            file = target / REPORT if target.is_dir() else target
            return [write_file(file, report.html().encode())]
        return [write_file(target / f"{c.name}.{format}", c.render(format)) for c in report.charts]

    @property
    @abc.abstractmethod
    def _document(self) -> Document: ...

    @abc.abstractmethod
    def _summaries(self) -> Iterator[tuple[str, bytes]]:
        """The files, beside the report, that a finished run has."""

    def _write_summaries(self, report: bool) -> None:
        for name, data in self._summaries():
            write_file(self.path / name, data)
        if report:
            self.report()

    def _make_temporary(self) -> None:
        """A run that nobody asked to keep goes when its result does, and reports go elsewhere."""
        self._home = Path()
        weakref.finalize(self, shutil.rmtree, self.path, ignore_errors=True)

    def _notes(self, unfinished: int, whose: str = "") -> list[str]:
        """What a reader must know before trusting the figures."""
        setup, again = self._run.manifest, command_lines.resume_command(self._run)
        done, wanted = setup["progress"]["games_done"], setup["progress"].get("games_wanted")
        share = f"{done:,} of {wanted:,}" if wanted else f"{done:,}"
        partial = f"This run is partial: {share} games. To finish it: {again}"
        fate = "count as they stood" if manifests.cuts_stand(setup) else "have no winner"
        if manifests.is_by_score(setup) or not manifests.sides_of(setup).has_winners:
            fate = "score less than random players finish with"
        cut = (
            f"{unfinished:,} of {done:,} games are unfinished: they reached a limit of moves, "
            f"rounds or simulated time, and {fate}.{whose}"
        )
        notes = [
            "" if self.complete else partial,
            manifests.sides_of(setup).guess,
            *setup.get("other_partners", ()),
            cut if unfinished else "",
            "" if setup.get("head_starts_seen", True) else ADDED_AT_THE_END,
        ]
        return [*filter(None, notes), *code_changes.notes(setup), *set_aside.notes(setup)]

    def _page(
        self,
        title: str,
        subtitle: str,
        findings: Sequence[str],
        sections: Sequence[Section],
        words: Sequence[object],
        unfinished: int,
    ) -> Document:
        """`words` are what the command needs beyond the game, players, seed and rules."""
        setup = self._run.manifest
        game, rules = manifests.game_and_rules(setup)
        command = text.command(setup["kind"], *command_lines.setup_flags(setup), *words)
        title, notes = game.title + title, self._notes(unfinished)
        said = title, subtitle, findings, sections
        return Document(*said, game, rules, command, notes, cast=manifests.cast(setup))


class AnsweringResult(RunResult):
    """One whose report opens with answers."""

    @property
    def findings(self) -> list[str]:
        """In plain words. The answers come first."""
        return self._document.lines

    def __repr__(self) -> str:
        report = self._document
        answers = (
            "\n  ".join(filter(None, (f"{a.question} {a.short}", a.detail, a.next_step)))
            + (f"\n    {a.command}" if a.command else "")
            for a in report.answers
        )
        facts = [f"- {line}" for line in report.findings]
        head = filter(None, [report.title, *report.warnings, report.intro.text])
        return "\n".join([*head, "", *answers, *([""] if facts else []), *facts])

    def _repr_html_(self) -> str:
        report = self._document
        lines = [*report.warnings, report.intro.text, *self.findings]
        return snippet(report.title, filter(None, lines))


class SingleChartResult(RunResult):
    def plot(self, ax: "Axes | None" = None) -> Figure:
        """The plot of its report."""
        return self._document.charts[0].figure(ax)

    def _repr_html_(self) -> str:
        title, *lines = self._document.findings
        return snippet(title, [*self._document.warnings, *lines])
