"""Takes an upload back. Unlike forgetting, it bars nothing, so the file can be sent again."""

from dataclasses import dataclass
from functools import partial

from monitor.cases.case import Case
from monitor.pipeline.ingest.ingester import Ingester
from monitor.pipeline.models.refresh import refresh_live
from monitor.pipeline.privacy.forget import remove_cases
from monitor.prose import plural
from monitor.store.cases import cases, uploads
from monitor.store.cases.cases import StoredCase
from monitor.store.cases.uploads import UploadBatch
from monitor.store.engine.database import Db
from monitor.store.models import models


@dataclass
class TakenBack:
    removed: int = 0
    """Cases that only this upload brought."""
    restored: int = 0
    """Cases that it changed, and that are again as they were before it."""
    kept: int = 0
    """Cases that it brought or changed, and that another source has sent since."""
    rejects: int = 0

    def __str__(self) -> str:
        kept = f" Kept {plural(self.kept, 'case')} that came again from another source or upload."
        return (
            f"Removed {plural(self.removed, 'case')} and {plural(self.rejects, 'reject')}, and "
            f"restored {plural(self.restored, 'changed case')}.{kept if self.kept else ''}"
        )


def take_back(ingester: Ingester, number: int) -> TakenBack:
    """Commits batch by batch, newest first. If it is interrupted, run it again."""
    store, done = ingester.store, TakenBack()
    with store.reading() as db:
        uploads.get(db, number)
    while True:
        with store.reading() as db:
            batch = uploads.newest_batch(db, number)
        if batch:
            done.restored += ingester.restore(partial(_restorable, batch=batch))
        with store.writing() as db:
            models.lock_exclusive(db)
            newest = uploads.newest_batch(db, number)
            if newest is None:
                done.rejects = uploads.remove(db, number)
                break
            if newest == batch:
                _remove_batch(db, newest, done)
    refresh_live(store, ingester.settings)
    return done


def _restorable(db: Db, batch: UploadBatch) -> list[tuple[StoredCase, Case]]:
    """The cases that the batch changed and nobody has sent since, each with its earlier version."""
    versions = uploads.versions_of(db, batch.upload, batch.known)
    if not versions:
        return []
    seqs = set(versions)
    for other in uploads.other_batches(db, batch.upload, versions):
        if other.upload > batch.upload:
            seqs -= other.known | other.added
    return [
        (stored, versions[stored.seq].case)
        for stored in cases.by_seq(db, seqs)
        if stored.revision == versions[stored.seq].revision
    ]


def _remove_batch(db: Db, batch: UploadBatch, done: TakenBack) -> None:
    """Delete the cases that the batch added, except those that someone else has sent too."""
    added = batch.added - uploads.streamed_among(db, batch.added)
    changed = set(uploads.versions_of(db, batch.upload, batch.known))
    done.kept += len(changed)
    for other in uploads.other_batches(db, batch.upload, batch.added | batch.known):
        later = other.known if other.upload > batch.upload else set()
        uploads.hand_over(db, other, added & other.known, changed & later)
        added -= other.known
        changed -= later
    uploads.remove_versions(db, changed)
    stored = cases.by_seq(db, batch.added)
    doomed = [each for each in stored if each.seq in added]
    remove_cases(db, doomed)
    uploads.remove_batch(db, batch.number)
    done.removed += len(doomed)
    done.kept += len(stored) - len(doomed)
