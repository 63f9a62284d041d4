"""Lookup and validation of the actor attributes and covariates that terms refer to."""

import reprlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any, cast

import networkx as nx
import numpy as np
import pandas as pd

from netlab.errors import AmbiguousInputError, NetlabError, format_list
from netlab.limits import Operation, Quantity, check_limit
from netlab.network.cell_layout import CellLayout, make_cell_layout
from netlab.network.core import Network
from netlab.network.groups import NO_GROUP, Grouping, as_grouping
from netlab.network.join import find_actor_rows, join_by_actor
from netlab.network.validation import ALLOW_ANY_TIES, as_network, get_tie_attribute_names
from netlab.validation import validate_type

type Attribute = str | Mapping[Any, Any] | pd.Series
type ActorCovariate = np.ndarray | pd.Categorical
type Covariates = Mapping[str, Any] | None

NUMERIC_FRACTION_THRESHOLD = 0.5  # A covariate with more numeric values than this is not a factor.


@dataclass(frozen=True)
class FormulaData:
    """The data that terms are built from: the network's attributes, and `covariates=` by name."""

    network: Network
    covariates: Mapping[str, Any]
    allow_missing: bool = False  # If True, an actor's missing value is NaN instead of an error.
    has_named_actors: bool = True  # False if the network was passed as an unlabelled array.
    parameter: str = "attribute"  # The name that error messages use for values passed directly.

    @cached_property
    def layout(self) -> CellLayout:
        """The layout of the terms' cell arrays, for the groups that the network declares."""
        return make_cell_layout(self.network)

    def get_values(self, attribute: Attribute) -> list[Any]:
        """Return each actor's value, from an attribute or covariate name or from values by actor."""
        provided = self._resolve_covariate(attribute)
        if isinstance(provided, Mapping | pd.Series):
            parameter = attribute if isinstance(attribute, str) else self.parameter
            values = join_by_actor(parameter, provided, self.network.actors)
        elif provided is None:
            values = self.network.use_attribute(str(attribute))
        else:
            raise NetlabError(
                f"{self._format_name(attribute)} must be a dict or Series of values by actor, got "
                f"{type(provided).__name__}. For a dyadic covariate, use edgecov."
            )
        is_missing = pd.isna(pd.Series(values, dtype=object))
        if is_missing.any() and (is_missing.all() or not self.allow_missing):
            missing_actors = self.network.get_actor_names(np.flatnonzero(is_missing))
            raise NetlabError(
                f"{self._format_name(attribute)} is missing for {format_list(missing_actors)}. "
                "Supply the values, or remove those actors."
            )
        return values

    def get_numeric(self, attribute: Any, hint: str = "use nodematch or nodefactor") -> np.ndarray:
        """Return the values of `attribute` as an (actor_count, 1) column."""
        values = pd.Series(self.get_values(attribute), dtype=object)
        numbers = pd.to_numeric(values, errors="coerce").to_numpy(float)
        is_invalid = ~np.isfinite(numbers) & values.notna().to_numpy()
        if is_invalid.any():
            index = is_invalid.argmax()
            raise NetlabError(
                f"{self._format_name(attribute)} is {values[index]!r} for "
                f"{self.network.actors[index]!r}, which is not a number. For categories, {hint}."
            )
        return numbers[:, None]

    def get_sender_values(self, attribute: Any) -> np.ndarray:
        """Return the cell array of each sender's value of the numeric `attribute`."""
        return self.get_numeric(attribute).ravel()[self.layout.senders]

    def get_binary(self, attribute: Attribute) -> np.ndarray:
        values = pd.Series(self.get_values(attribute), dtype=object)
        for index, value in values.dropna().items():
            if value not in (0, 1):
                raise NetlabError(
                    f"{self._format_name(attribute)} must be 0 or 1, or True or False, got {value!r} "
                    f"for {self.network.actors[index]!r}."
                )
        return values.to_numpy(float, na_value=np.nan)

    def get_actor_covariates(self, covariates: Any) -> dict[str, ActorCovariate]:
        """Resolve `covariates`: a list of attribute names, or a dict of values by actor."""
        validate_type("covariates", covariates, Iterable | None, "a list of attribute names")
        if covariates is None:
            return {}
        names = [covariates] if isinstance(covariates, str) else list(covariates)
        if not all(isinstance(name, str) for name in names):
            raise NetlabError(
                "covariates must be attribute names, or {'name': values by actor}, got "
                f"{reprlib.repr(names)}."
            )
        data = self
        if isinstance(covariates, Mapping | pd.DataFrame):
            data = FormulaData(self.network, covariates, self.allow_missing)
        return {name: data._get_actor_covariate(name) for name in names}

    def get_categories(self, attribute: Any) -> Grouping:
        """Return the categories sorted by `make_level_key`, or as in an ordered Categorical."""
        labels = dict(zip(self.network.actors, self.get_values(attribute), strict=True))
        category_codes, names = as_grouping(self.network, labels, partial=self.allow_missing)
        dtype = getattr(self._resolve_covariate(attribute), "dtype", None)
        if not (isinstance(dtype, pd.CategoricalDtype) and dtype.ordered):
            return Grouping(category_codes, names)
        order = np.argsort(dtype.categories.get_indexer(names))
        rank = np.append(np.argsort(order), NO_GROUP)
        return Grouping(rank[category_codes], [names[index] for index in order])

    def get_level_indicators(self, attribute: Any) -> list[tuple[Any, np.ndarray]]:
        """Return each level's label and the cell array that indicates its senders, in order."""
        category_codes, names = self.get_categories(attribute)
        check_limit(Operation.FACTOR, Quantity.CATEGORIES, len(names))
        labels = [str(level).upper() if isinstance(level, bool) else level for level in names]
        check_limit(Operation.MODEL, Quantity.VALUES, len(names) * self.layout.senders.size)
        sender_codes = category_codes[self.layout.senders]
        return [(label, 1.0 * (sender_codes == code)) for code, label in enumerate(labels)]

    def get_dyadic_covariate(self, name: Any, weight: str | None) -> np.ndarray:
        """Return the network `covariates[name]` as a cell array of the model's actors."""
        if name not in self.covariates:
            raise NetlabError(
                f"edgecov({name!r}) refers to a network that is not in covariates. "
                f"Pass covariates={{{name!r}: ...}}."
            )
        provided = self.covariates[name]
        covariate_network = _as_covariate_network(provided, name, weight)
        if self.has_named_actors != has_actor_names(provided):
            named_network = self.network if self.has_named_actors else covariate_network
            _require_sorted_integer_actors(named_network, name)
        actor_indices = covariate_network.actor_indices
        if missing_actors := [actor for actor in self.network.actors if actor not in actor_indices]:
            raise NetlabError(
                f"The covariate {name!r} must contain every actor, and is missing "
                f"{format_list(missing_actors)}."
            )
        if isinstance(provided, pd.DataFrame):
            find_actor_rows(name, provided, self.network.actors)  # Rejects row numbers.
        layout = self.layout
        order = [actor_indices[actor] for actor in self.network.actors]
        values = layout.gather_ties(covariate_network.extract_subnetwork(order))
        is_missing = np.isnan(values) & (layout.gather(self.network.missing_mask) == 0)
        if is_missing.any():
            sender, receiver = self.network.get_actor_names(
                indices[0] for indices in layout.find_nonzero(is_missing)
            )
            raise NetlabError(
                f"The covariate {name!r} is unknown from {sender!r} to {receiver!r}. Supply a value "
                "for every dyad in the model."
            )
        # Unmodelled cells get the minimum, so that a shift of the covariate shifts them too.
        values[~layout.off_diagonal] = np.nan
        minimum = np.nan_to_num(np.fmin.reduce(values, axis=None, initial=np.nan))
        values = np.nan_to_num(values, nan=minimum)
        if not self.network.directed and (values != layout.transpose(values)).any():
            raise NetlabError(
                f"The covariate {name!r} must be symmetric, because the network is undirected. "
                "Apply nl.symmetrize to it."
            )
        return values

    def _resolve_covariate(self, attribute: Attribute) -> Any:
        """Return the values that the caller passed, or None for an attribute of the network."""
        return self.covariates.get(attribute) if isinstance(attribute, str) else attribute

    def _get_actor_covariate(self, name: str) -> ActorCovariate:
        """Treat strings as a factor, but a few strings among numbers as typos, which raise."""
        values = pd.Series(self.get_values(name), dtype=object)
        dtype = getattr(self._resolve_covariate(name), "dtype", None)
        if not isinstance(dtype, pd.CategoricalDtype):
            numeric_fraction = pd.to_numeric(values.dropna(), errors="coerce").notna().mean()
            if numeric_fraction > NUMERIC_FRACTION_THRESHOLD:
                return self.get_numeric(name, "pass it as a pandas Categorical, in a dict").ravel()
        return pd.Categorical(values, self.get_categories(name).names)

    def _format_name(self, attribute: Attribute) -> str:
        return repr(attribute) if isinstance(attribute, str) else self.parameter


def make_design_columns(
    covariates: Mapping[str, ActorCovariate], row_mask: Any = slice(None)
) -> dict[str, np.ndarray]:
    """Return design matrix columns. Factors get treatment coding over the levels in `row_mask`."""
    columns = []
    for name, values in covariates.items():
        if isinstance(values, np.ndarray):
            columns.append((name, values))
            continue
        levels = values[row_mask].remove_unused_categories().categories
        check_limit(Operation.FACTOR, Quantity.CATEGORIES, len(levels))
        if len(levels) == 1:
            raise NetlabError(
                f"The covariate {name!r} has no estimate: all actors are in one category, "
                f"{levels[0]!r}. Remove it."
            )
        one_or_nan = np.where(values.isin(levels), 1.0, np.nan)
        columns += [(f"{name}.{level}", one_or_nan * (values == level)) for level in levels[1:]]
    if len(dict(columns)) < len(columns):
        raise NetlabError(
            f"covariates {format_list(covariates)} produce duplicate term labels. Rename one."
        )
    return dict(columns)


def has_actor_names(network_like: Any) -> bool:
    """Return whether the object labels its actors, which an array does not."""
    return isinstance(network_like, nx.Graph | pd.DataFrame | Network)


def _require_sorted_integer_actors(network: Network, name: str) -> None:
    """Row 3 of an unlabelled array could be the actor named 3 or the network's fourth actor."""
    actors = network.actors
    if list(actors) != sorted(cast(int, actor) for actor in actors if isinstance(actor, Integral)):
        raise AmbiguousInputError(
            f"The row order in edgecov({name!r}) is ambiguous: an array has no actor names, and the "
            f"actors are in the order {format_list(actors)}. Label the array's rows and columns "
            "with pd.DataFrame(array, actors, actors)."
        )


def _as_covariate_network(provided: Any, name: str, weight: str | None) -> Network:
    try:
        return as_network(provided, "edgecov", weight=weight, **ALLOW_ANY_TIES)
    except NetlabError:
        tie_attributes = get_tie_attribute_names(provided) if isinstance(provided, nx.Graph) else []
        if weight != "weight" or not tie_attributes or weight in tie_attributes:
            raise
        # The default message suggests weight=, which applies to the modelled network instead.
        raise AmbiguousInputError(
            f"The ties of the covariate {name!r} have no 'weight' attribute, but have "
            f"{format_list(tie_attributes)}. Select one with edgecov({name!r}, 'attribute'), or use "
            f"binary ties with edgecov({name!r}, NULL)."
        ) from None
