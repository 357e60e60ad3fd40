import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand

from evaluation.models import Analysis
from evaluation.pipeline.looks import start_full_analysis, under_embargo
from evaluation.pipeline.starting import start_export
from evaluation.reports.exports import ON_DEMAND
from studies.errors import InputError
from studies.jobs.waiting import temporary_worker, wait_for
from studies.management.arguments import study_named
from studies.models import Participant, Study

Kind = Participant.Kind


class Command(BaseCommand):
    help = "Compute everything again from a study's log, and write the report and every export."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("slug", nargs="?", help="the study's short name")
        source.add_argument("--bundle", type=Path, metavar="FILE", help="a replication bundle")
        parser.add_argument("--out", type=Path, required=True, metavar="DIR")
        kinds = parser.add_mutually_exclusive_group()
        for kind in (Kind.SIMULATED, Kind.PILOT):
            kinds.add_argument(
                f"--{kind}",
                dest="kind",
                action="store_const",
                const=kind.value,
                help=f"the {kind} participants, in place of the real ones",
            )

    def handle(self, *args: Any, slug: str, bundle: Path, out: Path, kind: str, **_: Any) -> None:
        if bundle:
            from evaluation.pipeline.restoring import restore_bundle

            make_folder(out)
            study, kind = restore_bundle(bundle)
        else:
            study, kind = study_named(slug), kind or Kind.REAL
            require_participants(study, kind)
        analysis = analyse_into(study, kind, out)
        self.stdout.write("\n".join(str(out / name) for name in sorted(analysis.files)))


def require_participants(study: Study, kind: str) -> None:
    present = set(study.participants.values_list("kind", flat=True))
    others = [f"--{other}" for other in (Kind.SIMULATED, Kind.PILOT) if other in present]
    if kind not in present and others:
        raise InputError(
            f'The study "{study.slug}" has no {kind} participants. '
            f"Use {' or '.join(others)} for those that it has."
        )


def make_folder(out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{out}: {error.strerror}. Give --out a folder to write to.") from error


def analyse_into(study: Study, kind: str, out: Path) -> Analysis:
    make_folder(out)
    analysis = start_full_analysis(study, kind)
    if under_embargo(study, kind):
        print("The study is still open, so the report records this as a look.", file=sys.stderr)
    with temporary_worker():
        from evaluation.pipeline.storing import copy_files

        wait_for(analysis.jobs.earliest("pk"))
        analysis.refresh_from_db()
        exports = [start_export(analysis, name) for name in ON_DEMAND]
        wait_for(exports[0])
    analysis.refresh_from_db()
    if analysis.state != Analysis.State.DONE:
        raise InputError("A participant withdrew meanwhile. Run the command again.")
    copy_files(analysis, out)
    print(f"Analysed {analysis.covers['participants']} {kind} participants.", file=sys.stderr)
    return analysis
