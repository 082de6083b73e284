"""Running a job behind a page."""

from threading import Event

import solara

from wolfmesa.dashboard.episodes import Job, Progress, carry_out


def use_job(job: Job | None, run: bool = True) -> Progress:
    """How far it is. Unless it may `run`, only episodes that have run before are gathered.

    It stops when the job changes or the component goes. Its finished episodes are remembered.
    """
    key = job.key if job else None
    (reported_for, progress), report = solara.use_state((None, Progress({}, 0)))

    def work(cancelled: Event) -> None:
        stopped = Event()
        stopped.set()
        for progress in carry_out(job, cancelled if run else stopped) if job else ():
            if not cancelled.is_set():
                report((key, progress))

    thread = solara.use_thread(work, [key, run], intrusive_cancel=False)
    if reported_for != key:
        progress = Progress({}, len(job.cells) * len(job.seeds) if job else 0)
    running = bool(job) and (reported_for != key or thread.state != solara.ResultState.FINISHED)
    return Progress(progress.episodes, progress.total, running, progress.failure)
