"""Forward KeyboardInterrupt to the worker threads that run a user's function in `sweep`.

Python delivers an interrupt only to the main thread, and a user's function never checks for
cancellation. CPython's PyThreadState_SetAsyncExc is the one way to stop it. netlab's own tasks use
cooperative cancellation instead.
"""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import Any


class InterruptibleFunction:
    """A wrapper whose `interrupt` raises KeyboardInterrupt in each thread that is inside a call."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.lock = threading.Lock()
        self.active_thread_ids: set[int] = set()
        self.is_interrupted = False

    def __call__(self, /, **arguments: Any) -> Any:
        thread_id = threading.get_ident()
        try:
            with self.lock:
                if self.is_interrupted:
                    raise CancelledError
                self.active_thread_ids.add(thread_id)
            return self.function(**arguments)
        finally:
            with self.lock:
                self.active_thread_ids.discard(thread_id)
                # A pending exception must not be raised in the pool's code.
                if self.is_interrupted:
                    _set_async_exception(thread_id, None)

    def interrupt(self) -> None:
        """Interrupt the calls in progress, and cancel all later calls."""
        with self.lock:
            self.is_interrupted = True
            for thread_id in self.active_thread_ids - {threading.get_ident()}:
                _set_async_exception(thread_id, KeyboardInterrupt)
            self.active_thread_ids.clear()

    def __reduce__(self) -> tuple[Any, ...]:
        return InterruptibleFunction, (self.function,)  # Thread ids are local to a process.


def _set_async_exception(thread_id: int, exception_type: type[BaseException] | None) -> None:
    """Raise `exception_type` at the thread's next bytecode. None clears a pending exception."""
    exception = None if exception_type is None else ctypes.py_object(exception_type)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread_id), exception)
