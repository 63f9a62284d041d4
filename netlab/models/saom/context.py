"""The data that effect factories read: one group's panel, and the covariates of all groups."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from netlab.errors import NetlabError
from netlab.models.formula.covariates import Covariates
from netlab.models.saom.panel import Panel, Variable
from netlab.models.saom.scale_validation import validate_magnitude
from netlab.validation import validate_type


@dataclass(frozen=True)
class EffectContext:
    """`panel` is one of `pooled_panel.group_panels`. The groups' contexts share the two caches."""

    panel: Panel
    pooled_panel: Panel
    covariates: Covariates
    variable_cache: dict[tuple[str, bool], Variable] = field(default_factory=dict)
    dyadic_cache: dict[str, dict[Panel, np.ndarray]] = field(default_factory=dict)

    @property
    def degree_range(self) -> np.ndarray:
        """The integers from 0 to the actor count: every possible degree, and one more."""
        return np.arange(len(self.panel.actors) + 1.0)

    def get_variable(self, name: Any, *, allow_categories: bool = False) -> Variable:
        """Return the behaviour or the actor covariate `name`, for the actors of `panel`."""
        validate_type("A covariate's name", name, str, "text in quotation marks")
        if name == self.panel.behaviour_name:
            return self.panel.behaviour
        variable = self.get_pooled_variable(name, allow_categories)
        if self.panel is self.pooled_panel:
            return variable
        return variable.extract_group(self.pooled_panel.get_indices(self.panel.actors))

    def get_pooled_variable(self, name: str, allow_categories: bool) -> Variable:
        """Return the actor covariate `name`, for the actors of all groups."""
        key = name, allow_categories
        if key not in self.variable_cache:
            self.variable_cache[key] = self.pooled_panel.get_variable(
                name, self.covariates, allow_categories=allow_categories
            )
        return self.variable_cache[key]

    def get_dyadic_covariate(self, name: Any) -> np.ndarray:
        """Return the dyadic covariate `name`, centred on its mean in `panel`, with 0 if unknown."""
        validate_type("A covariate's name", name, str, "text in quotation marks")
        if name not in self.dyadic_cache:
            networks = self.pooled_panel.get_dyadic_covariate(name, self.covariates)
            values_by_group = {
                group: group.align_dyadic_covariate(networks)
                for group in self.pooled_panel.group_panels
            }
            pooled_values = np.concatenate(list(values_by_group.values()), axis=None)
            if np.isnan(pooled_values).all():
                raise NetlabError(f"Every value of X({name!r}) is NaN. Remove the effect.")
            validate_magnitude(name, pooled_values)
            self.dyadic_cache[name] = values_by_group
        values = self.dyadic_cache[name][self.panel]
        return np.nan_to_num(values - (0 if np.isnan(values).all() else np.nanmean(values)))
