"""Running a job behind a page."""

from threading import Event

import solara

from wolfmesa.dashboard.episodes import Job, Progress, carry_out
from wolfmesa.dashboard.session import Session

_STOPPED = Event()
_STOPPED.set()


def use_job(session: Session, job: Job | None, run: bool = True) -> Progress:
    """How far it is. Unless it may `run`, only episodes that have run before are gathered.

    It stops when the job changes or the component goes. Its finished episodes are remembered.
    """
    key = job.key if job else None
    (reported_key, reported_run, progress), report = solara.use_state((None, run, Progress({}, 0)))

    def work(cancelled: Event) -> None:
        for progress in carry_out(job, cancelled if run else _STOPPED) if job else ():
            with session.lock:  # A report draws the page, and no model may move meanwhile.
                if not cancelled.is_set():
                    report((key, run, progress))

    solara.use_thread(work, [key, run], intrusive_cancel=False)
    if not job:
        return Progress({}, 0)
    if reported_key != key:
        return Progress({}, len(job.cells) * len(job.seeds), running=run)
    if reported_run != run:
        return Progress(progress.episodes, progress.total, running=run)
    return Progress(*progress)
