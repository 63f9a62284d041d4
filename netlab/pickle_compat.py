"""`load`, and the migrations from the formats in which releases pickled their results.

`FORMAT_2_CLASSES` lists every class that a result can hold. Its strings are names on disk and never
change; the current classes are imported. To move or rename a class, change only its import. To
rename a field or a stored string, add one entry to its `StoredClass`. Fields of format 1 are first
upgraded to format 2, and then migrated by the same table.
"""

import copy
import os
import pickle
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from netlab.descriptive.cug_test import CugTestResult
from netlab.descriptive.describe import NetworkSummary
from netlab.descriptive.simulate_spread import SpreadResult
from netlab.descriptive.small_world import SmallWorldResult
from netlab.docstrings import public
from netlab.errors import NetlabError
from netlab.models.design import Design
from netlab.models.ergm.model import ErgmModel
from netlab.models.estimates import TieModel
from netlab.models.formula.registry import ChangeSpec
from netlab.models.influence.alaam import AlaamModel
from netlab.models.influence.fit_joint import FittedJointModel
from netlab.models.influence.influence_model import InfluenceModel
from netlab.models.influence.joint_model import JointModel
from netlab.models.latent.ame import AmeModel
from netlab.models.latent.dyad_states import DyadStateModel
from netlab.models.latent.latent_space import LatentSpaceModel
from netlab.models.regression.cross_nested_poisson import PoissonModel
from netlab.models.regression.dyad_logit import DyadLogitModel
from netlab.models.regression.qap import QapLinearModel
from netlab.models.saom.effects import Effect
from netlab.models.saom.model import SaomModel, SaomSpecification
from netlab.models.saom.panel import Panel, Variable
from netlab.models.saom.state import EffectKind
from netlab.network.core import Network
from netlab.network.disconnected import ComponentStructure
from netlab.positions.equivalence_test import EquivalenceTestResult
from netlab.restricted_pickle import ClassLoader, ForbiddenGlobalError, RestrictedUnpickler
from netlab.results.blockmodel import Blockmodel, Blockmodels
from netlab.results.dendrogram import Dendrogram
from netlab.results.display import Details
from netlab.results.fit import Fit, LikelihoodInfo
from netlab.results.groups import Cover, Partition
from netlab.results.run import Run
from netlab.subgroups.cohesive.cohesive_blocks import CohesiveBlocks
from netlab.subgroups.detection.stability import ConsensusPartition
from netlab.validation import validate_type

type Fields = dict[str, Any]

# The first byte of any pickle since protocol 2, and of an object, list or dict before that.
PICKLE_START_BYTES = b"\x80c(]}"
FORMAT_1_STATISTIC_KINDS = [
    "dyad", "actor", "mutual", "degree", "in-degree", "out-degree", "triangles", "transitive triples",
    "cyclic triples", "partners of ties", "partners of pairs", "attributed pairs", "activity", "contagion",
]  # fmt: skip


@public
def load(path: str | Path) -> Any:
    """Load a pickled result, or a list or dict of results, that any release of netlab stored.

    Unlike `pickle.load`, it builds only netlab's results, tables, arrays, graphs and built-in values,
    and rejects a file that names any other class or function.

    Parameters
    ----------
    path
        The name of a file that `pickle.dump` wrote.

    Returns
    -------
    object
        What was stored.

    Examples
    --------
    >>> import pickle, tempfile
    >>> with tempfile.TemporaryDirectory() as directory:
    ...     with open(f"{directory}/groups.pickle", "wb") as file:
    ...         pickle.dump(nl.components(nl.datasets.florentine()), file)
    ...     nl.load(f"{directory}/groups.pickle").sizes
    [15, 1]

    References
    ----------
    See docs/package.md.
    """
    validate_type("path", path, str | os.PathLike, "the name of a file")
    argument = f"path={str(path)!r}"
    try:
        with open(Path(path).expanduser(), "rb") as file:
            # Parsed as a pickle, a text file can request gigabytes of memory.
            if file.peek(1)[:1] not in PICKLE_START_BYTES:
                raise pickle.UnpicklingError("invalid first byte")
            return RestrictedUnpickler(file, build_class_loaders()).load()
    except OSError as error:
        raise NetlabError(
            f"Cannot open {argument}: {error.strerror}. Relative paths start at {Path.cwd()}."
        ) from None
    except ForbiddenGlobalError as error:
        raise NetlabError(
            f"{argument} uses {str(error)!r}, which is not part of a netlab result and could run "
            "code. If a newer netlab wrote the file, upgrade. If you wrote it yourself and it holds "
            "other objects, open it with pickle.load."
        ) from None
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise NetlabError(
            f"{argument} was written with the package {package!r}. Install it, and load again."
        ) from None
    except Exception as error:  # Corrupt data can raise any exception in the unpickler.
        raise NetlabError(
            f"{argument} is not a complete pickle of netlab results ({error!r}). "
            "For a network's file, use nl.read."
        ) from None


@dataclass(frozen=True)
class StoredClass(ClassLoader):
    """The migration of one stored class to `current_class`. Every key is a name of format 2.

    A class that keeps its module and name also loads its current pickles through this migration,
    so it must not reuse a renamed field or value for something else.
    """

    current_class: Any
    # A namedtuple is stored by position. These are its fields, in the stored order.
    tuple_fields: tuple[str, ...] = ()
    # Fields and cached properties: the current name, or None to discard the value.
    renamed_fields: Mapping[str, str | None] = field(default_factory=dict)
    # By field: the current value for a stored string. In a dict, the keys are renamed.
    renamed_values: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    # The values of the fields that a pickle may lack.
    default_fields: Mapping[str, Any] = field(default_factory=dict)
    # Converts fields of format 1 to format 2, and returns any others unchanged.
    upgrade_format_1: Callable[[Fields], Fields] | None = None
    # Receives the instance when it has all its current fields.
    finalize: Callable[[Any], None] | None = None

    def create_instance(self, arguments: tuple[Any, ...]) -> Any:
        if not self.tuple_fields:
            return self.current_class.__new__(self.current_class)
        fields = dict(zip(self.tuple_fields[: len(arguments)], arguments, strict=True))
        return self.current_class(**self.migrate_fields(fields))

    def set_state(self, instance: Any, state: Any) -> None:
        if isinstance(state, tuple):
            state = dict(zip(self.tuple_fields, state, strict=True))
        vars(instance).update(self.migrate_fields(state))
        if self.finalize:
            self.finalize(instance)

    def migrate_fields(self, fields: Fields) -> Fields:
        if self.upgrade_format_1:
            fields = self.upgrade_format_1(fields)
        migrated_fields = {}
        for stored_name, value in (copy.deepcopy(dict(self.default_fields)) | fields).items():
            if stored_name in self.renamed_values:
                value = _rename_value(value, self.renamed_values[stored_name])
            if current_name := self.renamed_fields.get(stored_name, stored_name):
                migrated_fields[current_name] = value
        return migrated_fields


def _rename_value(value: Any, current_values: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {current_values.get(key, key): item for key, item in value.items()}
    return current_values.get(value, value)


def build_class_loaders() -> dict[str, StoredClass]:
    """Map every admitted "module.Class" name, of any format, to its migration."""
    current_classes = [stored_class.current_class for stored_class in FORMAT_2_CLASSES.values()]
    current_format = {
        f"{cls.__module__}.{cls.__qualname__}": StoredClass(cls, getattr(cls, "_fields", ()))
        for cls in current_classes
    }
    format_1 = {
        name: FORMAT_2_CLASSES[format_2_name]
        for name, format_2_name in FORMAT_1_MOVED_CLASSES.items()
    }
    return current_format | format_1 | FORMAT_1_REMOVED_CLASSES | FORMAT_2_CLASSES


def _infer_used_attributes(fit: Fit) -> None:
    """Mark the attributes that the terms name, which formats 1 and 2 did not record.

    Pickling the loaded fit again then keeps those, and drops the others.
    """
    if isinstance(fit.model, SaomModel):
        networks = fit.model.specification.panel.waves
    elif isinstance(fit.model, TieModel | AlaamModel | InfluenceModel):
        networks = (fit.model.network,)
    else:
        return
    labels = [f".{label}." for label in fit.coefficients.index]
    for network in networks:
        for name in network.attribute_names:
            if any(f".{name}." in label for label in labels):
                network.used_attributes.add(name)


def _build_format_2_object(stored_name: str, fields: Fields) -> Any:
    """Build the current object for a class name and fields of format 2."""
    stored_class = FORMAT_2_CLASSES[stored_name]
    if stored_class.tuple_fields:
        return stored_class.current_class(**stored_class.migrate_fields(fields))
    instance = stored_class.create_instance(())
    stored_class.set_state(instance, fields)
    return instance


def _build_change(kind: str, values: Any = 1.0) -> ChangeSpec:
    fields = {"kind": kind, "values": values}
    return _build_format_2_object("netlab.models.formula.records.Change", fields)


def _split_draws(rows: np.ndarray, widths: dict[str, int], last_name: str) -> Fields:
    """Split format 1's row for each draw by parameter. `last_name` gets the remaining columns."""
    blocks = np.split(rows, np.cumsum(list(widths.values())), axis=1)
    return dict(zip([*widths, last_name], blocks, strict=True))


def _upgrade_fit(fields: Fields) -> Fields:
    if "actors" in fields:
        return fields
    details = dict(fields["details"])
    scoring = None
    if "data" in details:
        scoring_fields = {
            "parameters": details.pop("parameters"),
            "fingerprint": details.pop("data"),
        }
        scoring = _build_format_2_object("netlab.results.fit.Scoring", scoring_fields)
    tables = {name: details.get(name) for name in ("actors", "positions", "factors")}
    details = _build_format_2_object("netlab.results.display.Details", {"_items": details})
    return fields | tables | {"details": details, "scoring": scoring}


def _upgrade_partition(fields: Fields) -> Fields:
    if "history" in fields:
        return fields
    return fields | {name: fields["details"].get(name) for name in ("history", "scores")}


def _upgrade_design(fields: Fields) -> Fields:
    if not isinstance(fields.get("terms"), list):
        return fields
    terms = {
        term["label"]: _build_change(term["kind"], term["values"])
        for term in map(vars, fields["terms"])
    }
    return {"network": fields["network"], "terms": terms}


def _upgrade_dyad_model(fields: Fields) -> Fields:
    """p1 and p2 stored a partial function. Its argument is p2's design, or p1's fixed dyads."""
    if not isinstance(fields.get("weights"), SimpleNamespace):
        return fields
    network = fields["network"]
    (argument,) = vars(fields["weights"])["arguments"]
    if isinstance(argument, Design):
        design = argument
        variance_count = 3
        fixed_dyads = 0.0
    else:
        terms = {"edges": _build_change("dyad"), "mutual": _build_change("mutual")}
        design_fields = {"network": network, "terms": terms}
        design = _build_format_2_object("netlab.models.design.Design", design_fields)
        variance_count = 0
        fixed_dyads = argument
    widths = {
        "coefficients": len(design.terms),
        "variances": variance_count,
        "senders": len(network),
    }
    draws = _split_draws(fields["draws"], widths, "receivers")
    return {"network": network, "design": design, "draws": draws, "settled": fixed_dyads}


def _upgrade_ame_model(fields: Fields) -> Fields:
    if not isinstance(rows := fields.get("draws"), np.ndarray):
        return fields
    design: Design = fields["design"]
    actor_count = len(fields["network"])
    widths = {
        "coefficients": len(design.terms),
        "variances": fields.pop("reported") - len(design.terms),
        "reciprocity": 1,
        "residual": 1,
        "senders": actor_count,
        "receivers": actor_count,
    }
    draws = _split_draws(rows, widths, "factors")
    draws |= {name: draws[name][:, 0] for name in ("reciprocity", "residual")}
    draws["factors"] = draws["factors"].reshape(len(rows), actor_count, -1)
    return fields | {"draws": draws}


def _upgrade_latent_space_model(fields: Fields) -> Fields:
    if not isinstance(rows := fields.get("draws"), np.ndarray):
        return fields
    design: Design = fields["design"]
    network = fields["network"]
    draws = _split_draws(rows, {"coefficients": len(design.terms)}, "places")
    draws["places"] = draws["places"].reshape(len(rows), len(network), -1)
    estimates = draws["coefficients"].mean(axis=0)
    return {"network": network, "design": design, "draws": draws, "estimates": estimates}


def _upgrade_mcmc_model(fields: Fields) -> Fields:
    """An ERGM or ALAAM stored its sampler. Recover the terms from the sampler's table."""
    if not isinstance(fields.get("data"), SimpleNamespace):
        return fields
    observed = vars(fields.pop("data"))
    table = vars(vars(observed["walker"])["table"])
    terms = {}
    for index, label in enumerate(observed["labels"]):
        kind = FORMAT_1_STATISTIC_KINDS[table["kinds"][index]]
        if kind in ("dyad", "mutual"):
            values = table["pair_values"][table["pair_kinds"], index]
        elif kind == "actor":
            values = table["actor_values"][:, index]
        else:
            values = table["totals"][index]
        terms[label] = _build_change(kind, values)
    outcome = {"has": observed["values"]} if observed["outcome"] == "attribute" else {}
    return fields | {"terms": terms} | outcome


FORMAT_2_CLASSES = {
    "netlab.basics.cug_test.ChanceTest": StoredClass(CugTestResult),
    "netlab.basics.description.Description": StoredClass(NetworkSummary),
    "netlab.basics.simulate_spread.Spread": StoredClass(SpreadResult),
    "netlab.basics.small_world.SmallWorld": StoredClass(
        SmallWorldResult, default_fields={"directed": False}
    ),
    "netlab.models.alaam.Contagion": StoredClass(
        AlaamModel,
        renamed_fields={
            "has": "attribute_values",
            "name": "attribute_name",
            "exact": "exact_loglik",
        },
        upgrade_format_1=_upgrade_mcmc_model,
    ),
    "netlab.models.ame.Effects": StoredClass(AmeModel, upgrade_format_1=_upgrade_ame_model),
    "netlab.models.cross_nested_poisson.Counts": StoredClass(
        PoissonModel, renamed_fields={"maximum": "max_loglik"}
    ),
    "netlab.models.dependence.Dependence": StoredClass(
        ErgmModel,
        renamed_fields={"held": "fixed_labels"},
        default_fields={"constraints": None, "held": ()},
        upgrade_format_1=_upgrade_mcmc_model,
    ),
    "netlab.models.design.Design": StoredClass(Design, upgrade_format_1=_upgrade_design),
    "netlab.models.dyad_logit.IndependentTies": StoredClass(
        DyadLogitModel, renamed_fields={"maximum": "max_loglik"}
    ),
    "netlab.models.fit_joint.Joint": StoredClass(
        FittedJointModel, renamed_fields={"maximum": "max_loglik"}
    ),
    "netlab.models.formula.records.Change": StoredClass(
        ChangeSpec,
        tuple_fields=("kind", "values"),
        renamed_values={
            "kind": {
                stored_kind + suffix: current_kind + suffix
                for stored_kind, current_kind in {
                    "in-degree": "in_degree",
                    "out-degree": "out_degree",
                    "triangles": "triangle",
                    "transitive triples": "transitive_triple",
                    "cyclic triples": "cyclic_triple",
                    "partners of ties": "esp",
                    "partners of untied pairs": "nsp",
                    "partners of pairs": "dsp",
                }.items()
                for suffix in ("", "/OTP", "/ITP", "/OSP", "/ISP", "/RTP")
            }
        },
    ),
    "netlab.models.influence_model.Behaviour": StoredClass(
        InfluenceModel,
        renamed_fields={
            "name": "outcome_name",
            "linear": "linear_predictor",
            "spread": "residual_std",
            "maximum": "max_loglik",
        },
    ),
    "netlab.models.joint.JointModel": StoredClass(JointModel),
    "netlab.models.latent_space.Distances": StoredClass(
        LatentSpaceModel,
        renamed_fields={"places": "positions"},
        renamed_values={"draws": {"places": "positions"}},
        upgrade_format_1=_upgrade_latent_space_model,
    ),
    "netlab.models.pair_states.PairStates": StoredClass(
        DyadStateModel,
        renamed_fields={"settled": "infinite_log_odds"},
        upgrade_format_1=_upgrade_dyad_model,
    ),
    "netlab.models.panel_data.Panel": StoredClass(
        Panel,
        renamed_fields={
            "answered": "nonmissing_mask",
            "changes": "tie_changes",
            "conduct": "behaviour_values",
            "filled_levels": "imputed_levels",
            "moves": "behaviour_changes",
            "present": "is_present",
            "seen": "observed_mask",
        },
        default_fields={"groups": {}},
    ),
    "netlab.models.panel_data.Variable": StoredClass(
        Variable, renamed_fields={"span": "value_range"}
    ),
    "netlab.models.panel_effects.Effect": StoredClass(
        Effect,
        renamed_fields={
            "pairs": "dyad_values",
            "counted": "target_weights",
            "about": "variable_name",
            "preference": "preference_table",
        },
        default_fields={"factors": ()},
        renamed_values={
            "kind": {
                "pair": EffectKind.DYADIC.value,
                "levels": EffectKind.BEHAVIOUR_LEVELS.value,
                "returned": EffectKind.RECIPROCITY.value,
                "transitive": EffectKind.TRANSITIVE_TRIPLETS.value,
                "transitive returned": EffectKind.TRANSITIVE_RECIPROCATED_TRIPLETS.value,
                "cycles": EffectKind.THREE_CYCLES.value,
                "two-paths": EffectKind.TWO_PATHS.value,
                "alter's in-degree": EffectKind.ALTER_IN_DEGREE.value,
                "alter's out-degree": EffectKind.ALTER_OUT_DEGREE.value,
                "out-degree": EffectKind.EGO_OUT_DEGREE.value,
                "own": EffectKind.EGO_LEVEL.value,
                "in-degree": EffectKind.EGO_IN_DEGREE.value,
                "total": EffectKind.ALTER_TOTAL.value,
                "average": EffectKind.ALTER_AVERAGE.value,
            }
        },
    ),
    "netlab.models.panel_process.PanelModel": StoredClass(
        SaomModel, renamed_fields={"process": "specification"}
    ),
    "netlab.models.panel_process.Process": StoredClass(
        SaomSpecification,
        renamed_fields={"of_ties": "network_effects", "of_behaviour": "behaviour_effects"},
        default_fields={"groups": {}},
    ),
    "netlab.models.qap.NormalTies": StoredClass(
        QapLinearModel, renamed_fields={"noise": "residual_std", "maximum": "max_loglik"}
    ),
    "netlab.network.core.Network": StoredClass(
        Network,
        renamed_fields={"unknown": "missing_mask", "position": "actor_indices"},
        default_fields={"used_attributes": set(), "omits_unused_attributes": False},
    ),
    "netlab.network.fragments.Pieces": StoredClass(
        ComponentStructure,
        renamed_fields={"infinitely_apart": "has_infinite_distances"},
        tuple_fields=("labels", "ties", "infinitely_apart"),
    ),
    "netlab.positions.equivalence_test.EquivalenceTest": StoredClass(EquivalenceTestResult),
    "netlab.results.blockmodel.Blockmodel": StoredClass(Blockmodel),
    "netlab.results.blockmodel.Blockmodels": StoredClass(Blockmodels),
    "netlab.results.dendrogram.Dendrogram": StoredClass(
        Dendrogram, renamed_fields={"pieces": "components"}, default_fields={"pieces": None}
    ),
    "netlab.results.display.Details": StoredClass(Details),
    "netlab.results.fit.Fit": StoredClass(
        Fit,
        renamed_fields={"scoring": "likelihood_info"},
        upgrade_format_1=_upgrade_fit,
        finalize=_infer_used_attributes,
    ),
    "netlab.results.fit.Scoring": StoredClass(
        LikelihoodInfo,
        renamed_fields={"parameters": "parameter_count", "observations": "observation_count"},
        default_fields={"observations": None},
    ),
    "netlab.results.groups.Cover": StoredClass(Cover, renamed_fields={"places": "member_indices"}),
    "netlab.results.groups.Partition": StoredClass(
        Partition,
        renamed_fields={"places": "member_indices"},
        default_fields={"outside": ()},
        upgrade_format_1=_upgrade_partition,
    ),
    "netlab.results.run.Run": StoredClass(Run),
    "netlab.subgroups.cohesive_blocks.CohesiveBlocks": StoredClass(
        CohesiveBlocks, renamed_fields={"places": "member_indices"}
    ),
    "netlab.subgroups.stability.Consensus": StoredClass(
        ConsensusPartition, renamed_fields={"places": "member_indices"}
    ),
}
# Names of format 1 that differ in format 2.
FORMAT_1_MOVED_CLASSES = {
    "netlab.models.dyads.DyadStates": "netlab.models.pair_states.PairStates",
    "netlab.models.ergm.Dependence": "netlab.models.dependence.Dependence",
    "netlab.models.influence.Behaviour": "netlab.models.influence_model.Behaviour",
    "netlab.models.joint.Joint": "netlab.models.fit_joint.Joint",
    "netlab.models.logit.IndependentTies": "netlab.models.dyad_logit.IndependentTies",
    "netlab.models.poisson.Counts": "netlab.models.cross_nested_poisson.Counts",
    "netlab.models.worlds.SmallWorld": "netlab.basics.small_world.SmallWorld",
    "netlab.positions.exact.EquivalenceTest": "netlab.positions.equivalence_test.EquivalenceTest",
}
# Globals that only format 1 has. They load as plain records for the upgrades, and are never called.
FORMAT_1_REMOVED_CLASSES = {
    "functools.partial": StoredClass(
        SimpleNamespace, ("function", "arguments", "keywords", "attributes")
    ),
    "netlab.models.metropolis.State": StoredClass(
        SimpleNamespace,
        ("sends", "receives", "attributed", "degrees", "ties", "slots", "counts", "statistics",
         "changes"),
    ),
    "netlab.models.metropolis.Table": StoredClass(
        SimpleNamespace,
        ("kinds", "dependent", "totals", "pair_kinds", "pair_values", "pairs", "kind_starts",
         "actor_values", "directed"),
    ),
    "netlab.models.monte_carlo.Observed": StoredClass(SimpleNamespace),
    "netlab.models.p1._weights": StoredClass(SimpleNamespace),
    "netlab.models.p2._weights": StoredClass(SimpleNamespace),
    "netlab.models.sampling.Walker": StoredClass(SimpleNamespace),
    "netlab.models.terms.Term": StoredClass(SimpleNamespace, ("label", "kind", "values", "setting")),
}  # fmt: skip
