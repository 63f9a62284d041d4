"""Parameter sweeps: one function over a grid of settings, with the results in one table."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from itertools import product
from typing import Any

import pandas as pd

from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.numerics.parallel import parallel_map_with_joblib
from netlab.randomness import Seed, make_rng
from netlab.validation import validate_integer, validate_type


@public
def sweep(
    work: Callable[..., Any],
    settings: Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]],
    *,
    jobs: int = -1,
    seed: Seed = None,
) -> pd.DataFrame:
    """Run a parameter sweep: call `work(**setting, seed=...)` for each setting, and tabulate the results.

    Each call gets its own seed, so the table does not depend on the scheduling. It runs on
    threads through joblib; inside `with joblib.parallel_config(backend="dask"):` it runs on your
    Dask cluster. If you interrupt it, or one call raises an exception, the calls that are still running
    on threads receive a KeyboardInterrupt, so their `finally` blocks run.

    Parameters
    ----------
    work
        A function that returns a number, a dict, a Series or a DataFrame.
    settings
        A list of dicts, or a dict of lists, which stands for all their combinations.
    jobs
        How many calls run at once, or −1 for one on each core.

    Returns
    -------
    DataFrame
        The settings and the results.

    Examples
    --------
    >>> def ties(theta, seed):
    ...     return nl.JointModel(10, theta).sample(20, seed=seed).statistics.mean()
    >>> nl.sweep(ties, {"theta": [-50, 50]}, seed=1)[["theta", "edges"]]
       theta  edges
    0    -50    0.0
    1     50   45.0

    References
    ----------
    See lesson 20.
    """
    validate_type("settings", settings, Iterable, "a list of dicts, or a dict of lists")
    if isinstance(settings, Mapping):
        for name, values in settings.items():
            if isinstance(values, str) or not isinstance(values, Iterable):
                raise NetlabError(
                    f"settings[{name!r}] must be a list of values, such as [-2, -1], got {values!r}."
                )
        settings = [
            dict(zip(settings, values, strict=True)) for values in product(*settings.values())
        ]
    rows: list[Any] = list(
        settings.to_dict("records") if isinstance(settings, pd.DataFrame) else settings
    )
    for row in rows:
        if not isinstance(row, Mapping) or "seed" in row:
            raise NetlabError(
                f"Each item of `settings` must be a dict of arguments without 'seed', got {row!r}. "
                "For replications, add a setting such as 'repeat'."
            )
    if jobs != -1:
        validate_integer("jobs", jobs, maximum=10_000)
    try:
        for row in rows[:1]:
            inspect.signature(work).bind(**row, seed=0)
    except TypeError as error:
        raise NetlabError(
            "`work` must be a function that accepts each setting and `seed` as keyword arguments: "
            f"{error}."
        ) from None
    seeds = make_rng(seed).integers(2**62, size=len(rows)).tolist()
    results = parallel_map_with_joblib(
        work, [{**row, "seed": call_seed} for row, call_seed in zip(rows, seeds, strict=True)], jobs
    )
    tables = [
        _join_setting_and_result(row, result) for row, result in zip(rows, results, strict=True)
    ]
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def _join_setting_and_result(setting: dict[str, Any], result: Any) -> pd.DataFrame:
    if not isinstance(result, pd.DataFrame):
        result = pd.DataFrame(
            [dict(result) if isinstance(result, Mapping | pd.Series) else {"value": result}]
        )
    result = result.reset_index(
        drop=isinstance(result.index, pd.RangeIndex) and not result.index.name
    )
    if duplicates := set(setting) & set(result):
        raise NetlabError(
            f"{duplicates.pop()!r} is both a key of `settings` and a result of `work`. Rename one."
        )
    return pd.concat([pd.DataFrame([setting] * len(result)), result], axis=1)
