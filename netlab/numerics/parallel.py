"""Thread-pool maps, with cooperative cancellation after a KeyboardInterrupt."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, wraps
from typing import Any, cast

from threadpoolctl import threadpool_limits

from netlab.numerics.thread_interrupt import InterruptibleFunction
from netlab.progress import make_progress_bar

MAX_THREADS = 8
_thread_state = threading.local()


@cache
def get_thread_count() -> int:
    """Return the number of worker threads. joblib's count respects a container's CPU quota."""
    from joblib import cpu_count

    return min(cpu_count(), int(os.environ.get("NUMBA_NUM_THREADS", MAX_THREADS)), MAX_THREADS)


def parallel_map[Result](function: Callable[[Any], Result], tasks: Iterable[Any]) -> list[Result]:
    """Apply `function` to `tasks` in a thread pool, and return the results in order.

    An interrupt cancels the pending tasks. A long task must call `raise_if_cancelled` regularly.
    """
    with cancellation_scope(function) as task:
        if get_thread_count() == 1:
            return list(map(task, tasks))
        pool = ThreadPoolExecutor(get_thread_count())
        try:
            return list(pool.map(task, tasks))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


class _CancellableTask:
    """A function with the cancellation events of all its enclosing scopes."""

    def __init__(
        self, function: Callable[..., Any], cancel_events: tuple[threading.Event, ...]
    ) -> None:
        self.function = function
        self.cancel_events = cancel_events

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        previous_events = getattr(_thread_state, "cancel_events", ())
        _thread_state.cancel_events = self.cancel_events
        try:
            raise_if_cancelled()
            return self.function(*arguments, **options)
        finally:
            _thread_state.cancel_events = previous_events

    def __reduce__(self) -> tuple[Any, ...]:
        return _CancellableTask, (self.function, ())  # Events are local to a process.


@contextmanager
def cancellation_scope[Result](function: Callable[..., Result]) -> Iterator[Callable[..., Result]]:
    """Yield a wrapper of `function` that is cancelled on every thread when the block exits."""
    cancel_event = threading.Event()
    try:
        yield _CancellableTask(
            function, (*getattr(_thread_state, "cancel_events", ()), cancel_event)
        )
    finally:
        cancel_event.set()


def raise_if_cancelled() -> None:
    """Raise CancelledError if an enclosing `cancellation_scope` has exited."""
    if any(event.is_set() for event in getattr(_thread_state, "cancel_events", ())):
        raise CancelledError


def limit_blas_threads[F: Callable](function: F) -> F:
    """Decorator: use one BLAS thread, since more only add overhead to many small operations.

    The setting belongs to the process. Overlapping calls would restore each other's, so only the
    main thread changes it.
    """
    limited_function = threadpool_limits.wrap(1)(function)

    @wraps(function)
    def call_with_limit(*arguments: Any, **options: Any) -> Any:
        is_main_thread = threading.current_thread() is threading.main_thread()
        return (limited_function if is_main_thread else function)(*arguments, **options)

    return cast(F, call_with_limit)


def parallel_map_with_joblib[Result](
    function: Callable[..., Result], calls: Sequence[Mapping[str, Any]], jobs: int
) -> list[Result]:
    """Call `function` with each mapping in `calls`, on threads or on joblib's configured backend."""
    from joblib import Parallel, delayed

    interruptible = InterruptibleFunction(function)
    with (
        cancellation_scope(interruptible) as task,
        make_progress_bar("Sweeping", total=len(calls)) as bar,
    ):
        results = []
        try:
            for result in Parallel(jobs, prefer="threads", return_as="generator")(
                delayed(task)(**call) for call in calls
            ):
                results.append(result)
                bar.update()
        finally:
            interruptible.interrupt()
        return results
