"""Time an analysis of a seeded, simulated log on a real worker, stage by stage.

SEEKLAB_DATA=EMPTY_FOLDER python -m tests.benchmarks.analysis 2000
"""

import os
import sys

import django


def main(participants):
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "studyproject.settings")
    django.setup()
    from evaluation.pipeline.starting import start_analysis, start_export
    from evaluation.reports.exports import ON_DEMAND
    from studies.jobs.waiting import temporary_worker, wait_for
    from studies.models import Study
    from studyproject.database import prepare_database
    from tests.benchmarks.seeded_logs import seeded_study

    prepare_database()
    study = Study.objects.first() or seeded_study(participants)
    with temporary_worker():
        analysis = start_analysis(study, "simulated")
        wait_for(analysis.jobs.earliest("pk"))
        analysis.refresh_from_db()
        for name in ON_DEMAND:
            wait_for(start_export(analysis, name))
    print(f"{analysis.covers['participants']} participants, {analysis.covers['events']} events")
    last = analysis.created_at
    for job in analysis.jobs.order_by("finished_at"):
        stage = job.arguments.get("name") or job.task.rpartition(".")[2]
        print(f"{stage:16} {(job.finished_at - last).total_seconds():6.2f} s")
        last = job.finished_at
    print(f"log to report    {(analysis.finished_at - analysis.created_at).total_seconds():6.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]))
