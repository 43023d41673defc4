"""Runs requests in worker threads, as jobs that the client can poll and cancel by id."""

from collections.abc import Callable
from dataclasses import dataclass

from starlette.concurrency import run_in_threadpool

from kinelex.errors import KinelexError
from kinelex.progress import use_progress_callback

type Progress = tuple[str, int, int]
"""The task's description, the completed count and the total count."""


@dataclass(eq=False)
class Job:
    id: str
    progress: Progress | None = None
    is_canceled: bool = False

    def update_progress(self, task: str, completed_count: int, total_count: int) -> None:
        """Cancellation is cooperative: it takes effect at the next progress report."""
        if self.is_canceled:
            raise KinelexError("Cancelled.")
        is_running = completed_count < total_count
        self.progress = (task, completed_count, total_count) if is_running else None


class JobRunner:
    def __init__(self) -> None:
        self._jobs: list[Job] = []

    async def run_job[Result](self, job_id: str, function: Callable[[], Result]) -> Result:
        job = Job(job_id)
        self._jobs.append(job)
        try:
            with use_progress_callback(job.update_progress):
                return await run_in_threadpool(function)
        finally:
            self._jobs.remove(job)

    def get_progress(self, job_ids: list[str]) -> list[Progress]:
        return [progress for job in self._jobs if job.id in job_ids and (progress := job.progress)]

    def cancel_jobs(self, job_ids: list[str]) -> None:
        for job in self._jobs:
            job.is_canceled |= job.id in job_ids

    def cancel_all_jobs(self) -> None:
        self.cancel_jobs([job.id for job in self._jobs])
