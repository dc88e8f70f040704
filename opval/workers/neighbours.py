"""The order in which jobs go out: those that can share work come together."""

from collections.abc import Sequence

from opval.ops.common.twins import twin_text, without_epilogue
from opval.workers.messages import Job


def by_shared_work(jobs: Sequence[Job]) -> list[Job]:
    """Each moves up behind the first that is its twin, or else has its product."""
    twins: dict[str, list[Job]] = {}
    for job in jobs:
        twins.setdefault(twin_text(job.task.text), []).append(job)
    products: dict[str, list[Job]] = {}
    for text, alike in twins.items():
        if len(alike) > 1:
            alike = [Job(job.position, job.task, twins=text) for job in alike]
        products.setdefault(without_epilogue(text), []).extend(alike)
    return [job for alike in products.values() for job in alike]
