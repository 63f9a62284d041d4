"""Conversion of a `seed` argument to random number generators for numpy and igraph."""

import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet

import numpy as np

from netlab.validation import validate_integer

type Seed = int | np.random.Generator | None


def make_rng(seed: Seed) -> np.random.Generator:
    """Create a numpy Generator from `seed`. None seeds it from the operating system."""
    return np.random.default_rng(_validate_seed(seed))


def validate_unused_seed(seed: Seed) -> None:
    """Validate the `seed` of a deterministic method, which takes one for a uniform interface."""
    _validate_seed(seed)


def _validate_seed(seed: Seed) -> Seed:
    if seed is not None and not isinstance(seed, np.random.Generator):
        validate_integer("seed", seed, minimum=0)
    return seed


class _ThreadLocalRandom(threading.local):
    """The generator interface that igraph calls, forwarded to the calling thread's generator."""

    generator: Any = random  # igraph's default.

    def random(self) -> float:
        return self.generator.random()

    def getrandbits(self, bit_count: int) -> int:
        return self.generator.getrandbits(bit_count)

    def randint(self, minimum: int, maximum: int) -> int:
        return self.generator.randint(minimum, maximum)

    def gauss(self, mean: float, std: float) -> float:
        return self.generator.gauss(mean, std)


_thread_random = _ThreadLocalRandom()
_igraph_threads = WeakSet([threading.main_thread()])
_igraph_lock = threading.Lock()


@contextmanager
def seed_igraph(seed: Seed) -> Iterator[None]:
    """Seed igraph's draws in this thread, without affecting other threads or Python's `random`."""
    previous_generator = _thread_random.generator
    try:
        _set_igraph_generator(random.Random(int(make_rng(seed).integers(2**63))))
        yield
    finally:
        _set_igraph_generator(previous_generator)


def _set_igraph_generator(thread_generator: Any) -> None:
    """igraph stores one Python generator, which is shared by all threads that have ever set one.

    Forwarding each draw can double a layout's time, so it is used only while several are alive.
    """
    import igraph

    _thread_random.generator = thread_generator
    with _igraph_lock:
        _igraph_threads.add(threading.current_thread())
        is_shared = sum(thread.is_alive() for thread in _igraph_threads) > 1
        igraph.set_random_number_generator(_thread_random if is_shared else thread_generator)
