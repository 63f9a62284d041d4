"""A panel: waves of ties on one list of actors, their behaviour, and their covariates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from netlab.errors import AmbiguousInputError, NetlabError, format_list
from netlab.limits import Quantity, check_limit
from netlab.models.formula.covariates import Covariates, has_actor_names
from netlab.models.saom.scale_validation import (
    MAX_FITTED_LEVELS,
    validate_behaviour,
    validate_covariate_codes,
    validate_magnitude,
)
from netlab.models.saom.waves import (
    convert_wave,
    has_row_numbers,
    split_waves,
    validate_wave_labels,
)
from netlab.network.actor_ids import validate_id_spelling
from netlab.network.core import Actor, Network, make_actor_index
from netlab.network.groups import make_level_key
from netlab.network.join import find_actor_rows, join_by_actor
from netlab.network.validation import ALLOW_ANY_TIES, as_network
from netlab.network.within import Within
from netlab.validation import validate_type


@dataclass(frozen=True, eq=False)
class Variable:
    """An actor variable of shape (periods, n), NaN where unknown, with its centring and scaling."""

    name: str
    values: np.ndarray
    mean: float
    value_range: float
    mean_similarity: float
    categories: Sequence[str] = ()  # The label of each code, for a text attribute.

    @classmethod
    def from_waves(cls, name: str, by_wave: np.ndarray, period_count: int, mean: float) -> Variable:
        """Compute the range over all rows of `by_wave`, and the mean similarity over the periods."""
        value_range = _compute_range(by_wave) or 1.0
        rows = [np.sort(row[~np.isnan(row)]) for row in by_wave[:period_count]]
        # The sum of absolute differences in a sorted row is a weighted sum of its values.
        total_distance = sum(row @ (2 * np.arange(len(row)) - len(row) + 1) for row in rows)
        dyad_count = sum(len(row) * (len(row) - 1) / 2 for row in rows)
        values = np.broadcast_to(by_wave[:period_count], (period_count, by_wave.shape[1]))
        return cls(
            name, values, mean, value_range, 1 - total_distance / max(dyad_count, 1) / value_range
        )

    def extract_group(self, indices: np.ndarray) -> Variable:
        """Return the covariate of the actors at `indices`, as RSiena's sienaGroupCreate scales it.

        The mean and the range stay those of all groups. The mean similarity is the group's, on the
        group's own range, and is 0 if the group has one value.
        """
        values = self.values[:, indices]
        group_variable = Variable.from_waves(self.name, values, len(values), self.mean)
        mean_similarity = group_variable.mean_similarity if _compute_range(values) else 0.0
        return replace(self, values=values, mean_similarity=mean_similarity)

    def compute_similarity(self, ego: np.ndarray, alter: np.ndarray) -> np.ndarray:
        """Return RSiena's centred similarity: 1 − |ego − alter| / range, minus its mean."""
        return 1 - np.abs(ego - alter) / self.value_range - self.mean_similarity


@dataclass(frozen=True, eq=False)
class Panel:
    """Period m runs from wave m to wave m + 1. An actor who is not in a wave is absent from it.

    A panel of several networks has `groups`. Its (n, n) properties are then never computed: only
    those of the groups are.
    """

    waves: tuple[Network, ...]
    behaviour_name: str | None
    groups: Mapping[Any, Panel] = field(default_factory=dict)  # By the group's name.

    @classmethod
    def from_waves(
        cls,
        waves: Any,
        behaviour: str | None,
        method: str,
        max_levels: int = MAX_FITTED_LEVELS,
        within: Within = None,
    ) -> Panel:
        validate_type("behaviour", behaviour, str | None, "the name of an attribute")
        networks = tuple(convert_wave(wave, method, within) for wave in waves)
        if len(set(map(has_actor_names, waves))) > 1 or (
            not has_actor_names(waves[0]) and len(set(map(len, networks))) > 1
        ):
            raise AmbiguousInputError(
                "`waves` has an unlabelled array, so every wave must be an array of the same size, "
                f"got {format_list([type(wave).__name__ for wave in waves])} with sizes "
                f"{format_list(list(map(len, networks)))}. Label the array's rows and columns with "
                "pd.DataFrame(array, actors, actors)."
            )
        validate_id_spelling(
            {f"wave {number}": wave.actors for number, wave in enumerate(networks, start=1)}
        )
        validate_wave_labels(waves, networks)
        networks, waves_by_group = split_waves(networks, within, method)
        groups = {name: cls(group_waves, behaviour) for name, group_waves in waves_by_group.items()}
        panel = cls(networks, behaviour, groups)
        check_limit(method, Quantity.ACTORS, max(len(group.actors) for group in panel.group_panels))
        check_limit(method, Quantity.CELLS, len(networks) * panel.cell_count)
        if len(panel.actors) < 2:
            raise NetlabError(f"{method} needs at least two actors, got {len(panel.actors)}.")
        if behaviour is not None:
            panel._require_attribute(behaviour)
            _require_value_in_every_wave(behaviour, panel.behaviour_values)
            validate_magnitude(behaviour, panel.behaviour_values)
            validate_behaviour(behaviour, panel.behaviour_values, max_levels)
        return panel

    @property
    def period_count(self) -> int:
        return len(self.waves) - 1

    @property
    def group_panels(self) -> list[Panel]:
        """The panels of the groups, or this panel alone if it is one network."""
        return list(self.groups.values()) or [self]

    @property
    def cell_count(self) -> int:
        """The size of one wave's adjacency matrices."""
        return sum(len(group.actors) ** 2 for group in self.group_panels)

    @cached_property
    def actors(self) -> list[Actor]:
        return list(dict.fromkeys(actor for wave in self.waves for actor in wave.actors))

    @cached_property
    def actor_indices(self) -> dict[Actor, int]:
        return {actor: index for index, actor in enumerate(self.actors)}

    @cached_property
    def is_present(self) -> np.ndarray:
        rows = [[actor in wave.actor_indices for actor in self.actors] for wave in self.waves]
        return np.array(rows, dtype=bool)

    @cached_property
    def ties(self) -> np.ndarray:
        """Shape (waves, n, n): NaN if the tie is unknown, and 0 if either actor is absent."""
        return np.array([self._align_matrix(wave, 0) for wave in self.waves])

    @cached_property
    def nonmissing_mask(self) -> np.ndarray:
        """Shape (periods, n, n): the dyads that are not missing in either wave."""
        return ~np.isnan(self.ties[:-1] + self.ties[1:])

    @cached_property
    def observed_mask(self) -> np.ndarray:
        """Shape (periods, n, n): the non-missing dyads of two actors who are present in both waves."""
        present_in_both = self.is_present[:-1] & self.is_present[1:]
        return (
            self.nonmissing_mask
            & present_in_both[:, :, None]
            & present_in_both[:, None]
            & ~np.eye(present_in_both.shape[1], dtype=bool)
        )

    @cached_property
    def start_ties(self) -> np.ndarray:
        """Shape (periods, n, n). An unknown tie has its last observed value, or else 0."""
        imputed = [np.nan_to_num(self.ties[0])]
        for wave in self.ties[1:-1]:
            imputed.append(np.where(np.isnan(wave), imputed[-1], wave))
        return np.array(imputed, dtype=bool)

    @cached_property
    def tie_changes(self) -> pd.DataFrame:
        """For each period, the counts of created, dissolved and maintained ties in observed dyads."""
        if self.groups:
            tables = [group.tie_changes for group in self.group_panels]
            return pd.concat(tables, keys=make_actor_index(self.groups), names=["group", "period"])
        before = self.observed_mask & (self.ties[:-1] == 1)
        after = self.observed_mask & (self.ties[1:] == 1)
        masks = {"made": after & ~before, "dropped": before & ~after, "kept": before & after}
        table = pd.DataFrame(
            {name: cells.sum(axis=(1, 2)) for name, cells in masks.items()},
            pd.RangeIndex(1, len(self.waves), name="period"),
        )
        return table.assign(jaccard=(table["kept"] / table.sum(axis=1)).fillna(0))

    @cached_property
    def behaviour_values(self) -> np.ndarray:
        """The behaviour by wave and actor, NaN where unknown. Without one it is 0 throughout."""
        name = self.behaviour_name
        if name is None:
            return np.zeros(self.is_present.shape)
        return self._convert_to_numbers(name, self._get_attribute_table(name))

    @cached_property
    def behaviour(self) -> Variable:
        """The behaviour, centred on the mean of the waves' means."""
        wave_means = [np.nanmean(row) for row in self.behaviour_values if not np.isnan(row).all()]
        mean = float(np.mean(wave_means)) if wave_means else 0.0
        return Variable.from_waves(
            str(self.behaviour_name), self.behaviour_values, self.period_count, mean
        )

    @cached_property
    def levels(self) -> np.ndarray:
        """The values that the behaviour can take. A group with no known value has only 0."""
        minimum = np.nan_to_num(np.fmin.reduce(self.behaviour_values, axis=None))
        return minimum + np.arange(_compute_range(self.behaviour_values) + 1)

    @cached_property
    def behaviour_changes(self) -> np.ndarray:
        """By period and actor, the change in the behaviour. NaN if either end is unknown."""
        return np.diff(self.behaviour_values, axis=0)

    @cached_property
    def imputed_levels(self) -> np.ndarray:
        """Zero-based levels. A missing one is the actor's previous, else next, else the wave's mode."""
        observed_levels = self.behaviour_values - self.levels[0]
        modes = [
            [np.bincount(row[~np.isnan(row)].astype(int), minlength=1).argmax()]
            for row in observed_levels
        ]
        imputed_levels = pd.DataFrame(observed_levels).ffill().bfill().to_numpy()
        return np.where(np.isnan(imputed_levels), modes, imputed_levels).astype(np.uint32)

    def get_indices(self, actors: Sequence[Actor]) -> np.ndarray:
        """Return the index in `self.actors` of each of `actors`."""
        return np.array([self.actor_indices[actor] for actor in actors], dtype=int)

    def get_variable(
        self, name: str, covariates: Covariates, *, allow_categories: bool = False
    ) -> Variable:
        """Return the actor covariate `name`. It is constant if no actor's value differs between waves."""
        if name in (covariates or {}):
            rows = [
                self._align_by_actor(name, wave_values)
                for wave_values in self._get_covariate_by_wave(name, covariates)
            ]
            table = pd.DataFrame(rows, dtype=object)
        else:
            self._require_attribute(name)
            table = self._get_attribute_table(name)
        names: list[str] = []
        if allow_categories and any(isinstance(value, str) for value in table.to_numpy().flat):
            unique_values = {str(value) for value in table.to_numpy().flat if pd.notna(value)}
            names = sorted(unique_values, key=make_level_key)
            codes = {category: code for code, category in enumerate(names)}
            table = table.map(lambda value: codes[str(value)], na_action="ignore")
        values = self._convert_to_numbers(name, table)
        maxima = np.fmax.reduce(values, keepdims=True)
        is_constant = np.array_equal(maxima, np.fmin.reduce(values, keepdims=True), equal_nan=True)
        values = maxima if is_constant else values[: self.period_count]
        _require_value_in_every_wave(name, values)
        if not allow_categories:
            validate_magnitude(name, values)
            validate_covariate_codes(name, values)
        require_variation(name, values)
        # Missing values are imputed by the mean, which therefore must not equal a category code.
        mean = -1.0 if names else float(np.nanmean(values))
        return replace(Variable.from_waves(name, values, self.period_count, mean), categories=names)

    def get_dyadic_covariate(self, name: str, covariates: Covariates) -> list[Network]:
        """Return the dyadic covariate `name`: one network, or one for each period."""
        if name not in (covariates or {}):
            raise NetlabError(
                f"X({name!r}) names no entry of `covariates`. Pass the network: add "
                f"covariates={{{name!r}: ...}}."
            )
        networks: list[Network] = []
        for covariate in self._get_covariate_by_wave(name, covariates)[: self.period_count]:
            network = as_network(covariate, "X", **ALLOW_ANY_TIES)
            if not has_actor_names(covariate) and self.actors != list(range(len(network))):
                raise AmbiguousInputError(
                    f"The covariate of X({name!r}) is an unlabelled array, so its rows cannot be "
                    "matched to the actors. Label its rows and columns with pd.DataFrame(array, "
                    "actors, actors)."
                )
            required_actors = self.waves[len(networks)].actors
            validate_id_spelling({"the waves": self.actors, f"X({name!r})": network.actors})
            if has_row_numbers(covariate):
                find_actor_rows(name, covariate, self.actors)
            if missing_actors := [
                actor for actor in required_actors if actor not in network.actor_indices
            ]:
                raise NetlabError(
                    f"covariates[{name!r}] must include every actor of its wave, but lacks the "
                    f"actors {format_list(missing_actors)}. Add them, as isolates if they have no "
                    "ties."
                )
            networks.append(network)
        return networks

    def align_dyadic_covariate(self, networks: Sequence[Network]) -> np.ndarray:
        """Return the values of `networks` among `actors`, with NaN if unknown and on the diagonal."""
        values = np.array([self._align_matrix(network, np.nan) for network in networks])
        values[:, np.eye(len(self.actors), dtype=bool)] = np.nan
        return values

    def _get_covariate_by_wave(self, name: str, covariates: Any) -> Sequence[Any]:
        covariate = covariates[name]
        if not isinstance(covariate, list | tuple):
            return [covariate]
        if len(covariate) not in (self.period_count, len(self.waves)):
            raise NetlabError(
                f"As a list, covariates[{name!r}] must have one item for each of the "
                f"{len(self.waves)} waves, got {len(covariate)}. Pass an actor covariate as a dict "
                "or Series, and a dyadic covariate as a network."
            )
        return covariate

    def _align_by_actor(self, name: str, covariate: Any) -> list[Any]:
        if not isinstance(covariate, Mapping | pd.Series):
            raise NetlabError(
                f"covariates[{name!r}] must be a dict or Series indexed by actor, got "
                f"{type(covariate).__name__}. For a dyadic covariate, use the effect X."
            )
        return join_by_actor(name, covariate, self.actors)

    def _require_attribute(self, name: str) -> None:
        if not any(name in wave.attribute_names for wave in self.waves):
            self.waves[0].get_attribute(name)  # Raises an error that lists the attributes.

    def _get_attribute_table(self, name: str) -> pd.DataFrame:
        for wave in self.waves:
            wave.used_attributes.add(name)
        records = [dict(zip(wave.actors, wave.node_data, strict=True)) for wave in self.waves]
        rows = [[wave.get(actor, {}).get(name) for actor in self.actors] for wave in records]
        return pd.DataFrame(rows, dtype=object)

    def _convert_to_numbers(self, name: str, table: pd.DataFrame) -> np.ndarray:
        cells = pd.Series(table.to_numpy().ravel(), dtype=object)
        try:
            numbers = pd.to_numeric(cells, errors="coerce").to_numpy(float, na_value=np.nan)
        except OverflowError:
            raise NetlabError(
                f"{name!r} has an integer too large for a float. Divide {name!r} by a constant."
            ) from None
        is_invalid = ~np.isfinite(numbers) & cells.notna().to_numpy()
        if is_invalid.any():
            index = is_invalid.argmax()
            raise NetlabError(
                f"{name!r} must be a finite number, got {cells[index]!r} for the actor "
                f"{self.actors[index % len(self.actors)]!r}. For categories, use sameX, or a 0/1 "
                "indicator attribute."
            )
        return numbers.reshape(table.shape)

    def _align_matrix(self, network: Network, fill_value: float) -> np.ndarray:
        """Return the matrix of `network` in the order of `actors`, with `fill_value` for the absent."""
        indices = np.array([network.actor_indices.get(actor, -1) for actor in self.actors])
        is_included = indices >= 0
        matrix = np.full((len(indices), len(indices)), fill_value, dtype=float)
        subnetwork = network.extract_subnetwork(indices[is_included])
        matrix[np.ix_(is_included, is_included)] = subnetwork.to_dense()
        return matrix


def require_variation(name: str, values: np.ndarray) -> None:
    if not _compute_range(values):
        raise NetlabError(
            f"The variable {name!r} is the same for everyone ({np.nanmax(values):g}), so its "
            "effect is not identified. Remove it from the model."
        )


def _compute_range(values: np.ndarray) -> float:
    """Return the maximum minus the minimum, ignoring NaN, or 0 if every value is NaN."""
    return 0.0 if np.isnan(values).all() else float(np.nanmax(values) - np.nanmin(values))


def _require_value_in_every_wave(name: str, values: np.ndarray) -> None:
    is_empty = np.isnan(values).all(axis=1)
    if is_empty.any():
        raise NetlabError(
            f"{name!r} is missing for every actor in wave {is_empty.argmax() + 1}. "
            "Set its values in that wave."
        )
