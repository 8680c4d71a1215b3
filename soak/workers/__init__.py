"""Fights battles in parallel, on this machine's cores or on a Dask cluster."""

from collections.abc import Callable
from importlib.util import find_spec

from personas.errors import PersonasError
from soak.workers.local import LocalPool, usable_cores
from soak.workers.pool import Outcome, Pool, warn_on_stderr

__all__ = ["Outcome", "Pool", "open_pool", "usable_cores"]


def open_pool(
    jobs: int | None = None, scheduler: str | None = None, *, warn: Callable[[str], None] = warn_on_stderr
) -> Pool:
    """A pool of `jobs` local workers (default: one per core), or of a Dask scheduler's. Use it in a `with`."""
    if scheduler is None:
        return LocalPool(jobs or usable_cores(), warn)
    if find_spec("distributed") is None:
        raise PersonasError("--scheduler needs Dask: install Personas with its extra, as in pip install '.[dask]'")
    from soak.workers.cluster import ClusterPool

    return ClusterPool(scheduler, jobs, warn)
