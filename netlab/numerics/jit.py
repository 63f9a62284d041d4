"""The decorators that compile numerical code with numba. NUMBA_DISABLE_JIT=1 turns them off."""

from collections.abc import Callable
from typing import Any, Literal, overload

import numba
from numba.core import event
from numba.extending import register_jitable

from netlab.numerics.jit_cache import KernelCache
from netlab.progress import make_progress_bar

type FastMath = Literal["reassociate", "all"] | None

JIT_DISABLED = bool(numba.config.DISABLE_JIT)  # type: ignore[attr-defined]
FASTMATH_FLAGS = {"reassociate": {"reassoc", "contract", "nsz"}, "all": True}
INLINE_OPTIONS: dict[str, Any] = {"llvm": {"forceinline": True}, "numba": {"inline": "always"}}


@overload
def jit_kernel[F: Callable](function: F, /) -> F: ...
@overload
def jit_kernel[F: Callable](
    *,
    allocates: bool = ...,
    fastmath: FastMath = ...,
    inline: Literal["llvm"] | None = ...,
    python_callable: bool = ...,
) -> Callable[[F], F]: ...
def jit_kernel(
    function: Any = None,
    /,
    *,
    allocates: bool = True,
    fastmath: FastMath = None,
    inline: Literal["llvm"] | None = None,
    python_callable: bool = True,
) -> Any:
    """Compile a function on its first call and cache it on disk. It runs without the GIL.

    Parameters
    ----------
    allocates
        False disables reference counting, which dominates a short call that takes arrays in tuples.
        The function then cannot create arrays.
    fastmath
        "reassociate" lets LLVM reorder floating-point sums, so that reductions vectorize. "all"
        also assumes that every value is finite.
    inline
        "llvm" makes LLVM inline the function into each compiled caller.
    python_callable
        False omits the CPython wrapper, for a kernel that other kernels call through a function
        pointer. Calling such a kernel from Python crashes the interpreter.
    """
    numba_options = _make_numba_options(allocates, fastmath, inline)
    numba_options["nogil"] = True
    if not python_callable:
        numba_options["no_cpython_wrapper"] = True

    def decorate_function(function: Any) -> Any:
        dispatcher: Any = numba.njit(**numba_options)(function)
        if not JIT_DISABLED:
            dispatcher._cache = KernelCache(function, numba_options)
        return dispatcher

    return decorate_function if function is None else decorate_function(function)


@overload
def jit_helper[F: Callable](function: F, /) -> F: ...
@overload
def jit_helper[F: Callable](
    *,
    allocates: bool = ...,
    fastmath: FastMath = ...,
    inline: Literal["llvm", "numba"] | None = ...,
) -> Callable[[F], F]: ...
def jit_helper(
    function: Any = None,
    /,
    *,
    allocates: bool = True,
    fastmath: FastMath = None,
    inline: Literal["llvm", "numba"] | None = None,
) -> Any:
    """Let kernels call a function. Its machine code is cached as part of theirs.

    Parameters
    ----------
    allocates, fastmath
        As for `jit_kernel`. At their defaults, numba uses the calling kernel's settings.
    inline
        "numba" copies the function's IR into each caller before type inference, which suits a few
        lines. "llvm" infers its types once and inlines it afterwards, which compiles faster for a
        large function. None leaves the decision to LLVM. Except with "numba", a call from Python
        runs the uncompiled function.
    """
    numba_options = _make_numba_options(allocates, fastmath, inline)
    decorate_function = (numba.njit if inline == "numba" else register_jitable)(**numba_options)
    return decorate_function if function is None else decorate_function(function)


def _make_numba_options(allocates: bool, fastmath: FastMath, inline: str | None) -> dict[str, Any]:
    """Omit the options that are at their defaults, since numba inherits those from the caller."""
    numba_options: dict[str, Any] = {"error_model": "numpy"}
    if not allocates:
        numba_options["_nrt"] = False
    if fastmath is not None:
        numba_options["fastmath"] = FASTMATH_FLAGS[fastmath]
    if inline is not None:
        numba_options |= INLINE_OPTIONS[inline]
    return numba_options


def compile_single_signature(dispatcher: Any, signature: Any) -> None:
    """Compile a kernel for `signature` only, so that a function argument is passed as a pointer."""
    if not JIT_DISABLED and not dispatcher.signatures:
        dispatcher.compile(signature)
        dispatcher.disable_compile()


def get_python_function[F: Callable](function: F) -> F:
    """Return the uncompiled function, for a few calls from Python that do not justify compiling."""
    return getattr(function, "py_func", function)


class CompilationNotice(event.Listener):
    """Show a message while one of netlab's kernels compiles, to explain a slow first call."""

    def __init__(self) -> None:
        self.nesting_depth = 0
        self.progress_bar: Any = None

    def on_start(self, compile_event: Any) -> None:
        module_name = compile_event.data["dispatcher"].py_func.__module__ or ""
        if self.nesting_depth == 0 and module_name.startswith("netlab."):
            message = "Compiling. This happens only once."
            self.progress_bar = make_progress_bar(message, bar_format="{desc}", delay=0)
        self.nesting_depth += 1

    def on_end(self, compile_event: Any) -> None:
        self.nesting_depth -= 1
        if self.nesting_depth == 0 and self.progress_bar is not None:
            self.progress_bar.close()
            self.progress_bar = None


event.register("numba:compile", CompilationNotice())
