from typing import TYPE_CHECKING

from monitor.cli.models import complete_rebuild, print_movement
from monitor.cli.output import percent, points, print_table, progress_bar, say

if TYPE_CHECKING:
    from monitor.config import Settings
    from monitor.model.advice import TrainingReport
    from monitor.store.database import Store


def train_and_switch(store: "Store", settings: "Settings", *, activate: bool = True) -> None:
    """Train on the store's examples, and tell of each step."""
    from monitor.pipeline.retrain import publish, train_model
    from monitor.store import models

    with progress_bar("Training"):
        trained = train_model(store, settings)
    print_report(trained.report)
    with store.reading() as db:
        before = models.in_state(db, "active")
    number = publish(store, trained, activate=activate)
    complete_rebuild(store, settings, number)
    with store.reading() as db:
        if before and models.get(db, before.number).state != "archived":
            print_movement(db, settings, before.number, number)


def print_report(report: "TrainingReport") -> None:
    print_table(
        [
            {
                "issue": issue.name,
                "positives": issue.positives,
                "negatives": issue.negatives,
                "separation (AUC)": f"{issue.auc:.3f}",
                "share": percent(issue.share),
                "error to expect": points(issue.expected_error),
            }
            for issue in sorted(report.issues, key=lambda issue: issue.name)
        ]
    )
    for issue in report.issues:
        if issue.advice:
            say(f"{issue.name} {issue.advice}.")
    for name, reason in report.left_out.items():
        say(f"{name} was left out: it {reason}.")
    for line in report.notes:
        say(line)
