"""Panel input that would give a wrong fit is rejected, and the code in each error corrects it."""

import json
import re
from importlib.resources import files
from io import StringIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

import netlab as nl
from netlab.models.saom.model import SaomSpecification
from netlab.models.saom.panel import Panel
from netlab.models.saom.scale_validation import find_missing_codes
from netlab.models.saom.simulation import simulate_ministeps
from netlab.network.actor_ids import find_id_variants

IDS = range(1, 19)
SEX = {actor: actor // 2 % 2 for actor in IDS}


def make_waves(format_id=int, **attributes):
    """Return two waves of Sampson's monks. An attribute is a function of wave index and id."""
    graphs = [nl.datasets.sampson("like", number) for number in (1, 2)]
    id_by_name = dict(zip(graphs[0], IDS, strict=True))
    waves = []
    for index, graph in enumerate(graphs):
        wave = nx.relabel_nodes(graph, id_by_name)
        for name, get_value in attributes.items():
            nx.set_node_attributes(wave, {actor: get_value(index, actor) for actor in IDS}, name)
        waves.append(nx.relabel_nodes(wave, format_id))
    return waves


def get_level(wave_index, actor):
    return 1 + min(4, max(0, actor % 5 + wave_index * (actor % 3 - 1)))


def get_suggested_code(error):
    return re.search("`(.+?)`", str(error.value))[1]


def apply_suggested_code(error, waves):
    return [
        eval(get_suggested_code(error), {"nl": nl, "nx": nx, "np": np, "pd": pd, "G": G})
        for G in waves
    ]


def get_targets(waves, *arguments, **options):
    return nl.saom(waves, *arguments, **options, seed=1).details["targets"]


@pytest.mark.parametrize(
    "select",
    [lambda table: {"sex": table.sex}, lambda table: {"sex": [table.sex] * 2}, pd.DataFrame],
)
def test_covariate_indexed_by_row_number_is_rejected(select):
    covariates = select(pd.DataFrame({"id": IDS, "sex": SEX.values()}))
    with pytest.raises(nl.NetlabError, match="row numbers"):
        nl.saom(make_waves(), "density + sameX('sex')", covariates=covariates)
    with pytest.raises(nl.NetlabError, match="row numbers"):
        nl.simulate_saom(make_waves()[0], "sameX('sex')", [1], covariates=covariates)


def test_covariate_table_indexed_by_id_gives_brute_force_target():
    waves = make_waves()
    table = pd.DataFrame({"id": IDS, "sex": SEX.values()})[::-1].set_index("id")
    targets = get_targets(waves, "density + sameX('sex')", covariates=table)
    assert targets["sameX.sex"] == sum(SEX[ego] == SEX[alter] for ego, alter in waves[1].edges)


def test_dyadic_covariate_labelled_by_row_number_is_rejected():
    covariate = pd.DataFrame(np.random.default_rng(1).random((19, 19)))
    with pytest.raises(nl.NetlabError, match="row numbers"):
        nl.saom(make_waves(), "density + X('w')", covariates={"w": covariate})


def test_wave_labelled_by_row_number_is_rejected_beside_other_ids():
    first, second = map(nl.to_matrix, make_waves())
    with pytest.raises(nl.NetlabError, match="Wave 2 .* row numbers"):
        nl.saom([first, pd.DataFrame(second.to_numpy())])


@pytest.mark.parametrize(
    ("format_first", "format_second"),
    [
        ("{:02}".format, str),
        (int, str),
        (str, "{}.0".format),
        ("p{}".format, "P{}".format),
        ("p{}".format, "p{} ".format),
        ("P{:02}".format, "P{}".format),
        (str, lambda actor: "5 " if actor == 5 else str(actor)),
    ],
)
def test_id_variants_are_rejected_with_relabeling_that_restores_targets(
    format_first, format_second
):
    waves = [make_waves(format_first)[0], make_waves(format_second)[1]]
    with pytest.raises(nl.NetlabError, match="in wave 1 and .* in wave 2 differ") as error:
        nl.saom(waves)
    first, second = (set(wave.edges) for wave in make_waves())
    targets = get_targets(apply_suggested_code(error, waves), "density")
    assert targets.tolist() == [len(first ^ second), len(second)]


@pytest.mark.parametrize(
    "ids", [("José", "jose"), ("Mary-Ann", "Mary  Ann"), ("\ufeffAnn", "Ann"), ("0", "00")]
)
def test_find_id_variants_matches_spellings(ids):
    assert find_id_variants(ids[:1], ids[1:]) == {ids[1]: ids[0]}


@pytest.mark.parametrize(
    "ids", [("1-12", "11-2"), (-1, 1), ("8", "80"), ("a0", "a"), ("राम", "रमा")]
)
def test_find_id_variants_separates_different_ids(ids):
    assert find_id_variants(ids[:1], ids[1:]) == {}


def test_similar_ids_in_one_wave_are_different_actors():
    assert find_id_variants(["a", "A"], ["a"], ["A"]) == {}


def test_id_variants_across_relations_are_rejected_with_relabeling():
    relations = [make_waves("{:02}".format)[0], make_waves(str)[1]]
    with pytest.raises(nl.NetlabError, match="differ only in spelling") as error:
        nl.profile_distance(relations)
    distances = nl.profile_distance(apply_suggested_code(error, relations))
    assert np.allclose(distances, nl.profile_distance(make_waves()))


@pytest.mark.parametrize(
    ("scale", "codes"),
    [
        *((range(1, 6), [code]) for code in (-99, -9, -2, -1, 8, 9, 55, 77, 98, 999)),
        (range(1, 6), [-1, 98]),
        (range(1, 6), [7, 8, 9]),
        (range(1, 8), [9]),
        (range(5), [-1]),
        (range(2), [-9, -8]),
        (range(-5, 6), [-9]),
        (range(11), [88, 99]),
    ],
)
def test_find_missing_codes_returns_values_apart_from_scale(scale, codes):
    assert find_missing_codes(np.array([*scale, *scale, *codes])) == codes


@pytest.mark.parametrize(
    "levels",
    [
        range(-3, 4),
        range(-1, 4),
        range(21),
        [-2, 0, 1, 2],
        [1, 2, 3, 5],
        [1, 5],
        [0, 1, 2, 3, 4, 6],
    ],
)
def test_find_missing_codes_accepts_scale(levels):
    assert find_missing_codes(np.array(levels)) == []


@pytest.mark.parametrize("code", [-1, 98])
def test_behaviour_code_is_rejected_with_recoding_that_restores_targets(code):
    waves = make_waves(z=lambda wave, actor: code if actor == 3 else get_level(wave, actor))
    with pytest.raises(nl.NetlabError, match=f"1 to 5, apart from {code}") as error:
        nl.saom(waves, behaviour="z")
    apply_suggested_code(error, waves)
    expected = sum(abs(get_level(1, actor) - get_level(0, actor)) for actor in IDS if actor != 3)
    assert get_targets(waves, behaviour="z", influence="linear")["rate.z.1"] == expected


def test_simulation_rejects_behaviour_code():
    first, _ = make_waves(z=lambda wave, actor: 98 if actor == 3 else get_level(wave, actor))
    with pytest.raises(nl.NetlabError, match="apart from 98"):
        nl.simulate_saom(first, "density", [0, 0], behaviour="z", influence="linear")


@pytest.mark.parametrize("code", [-1, 98])
def test_covariate_code_is_rejected(code):
    waves = make_waves(v=lambda wave, actor: code if actor == 3 else get_level(0, actor))
    with pytest.raises(nl.NetlabError, match=f"apart from {code}"):
        nl.saom(waves, "density + simX('v')")


@pytest.mark.parametrize("step", [25, 0.3])
def test_long_or_fractional_behaviour_is_rejected_with_binning_that_restores_levels(step):
    waves = make_waves(z=lambda wave, actor: step * (get_level(wave, actor) - 1))
    with pytest.raises(nl.NetlabError, match="at most 21 levels") as error:
        nl.saom(waves, behaviour="z")
    apply_suggested_code(error, waves)
    assert dict(waves[1].nodes(data="z")) == {actor: get_level(1, actor) - 1 for actor in IDS}


def test_lesson_reader_separates_tie_codes_from_behaviour_codes():
    notebook = json.loads((files("netlab.notebooks") / "27_coevolution.ipynb").read_text("utf-8"))
    sources = ("".join(cell["source"]) for cell in notebook["cells"])
    namespace = {"nl": nl, "nx": nx, "pd": pd}
    exec(next(source for source in sources if source.startswith("def read_waves")), namespace)
    tie_file = StringIO("0 1 0\n9 0 9\n0 1 0")
    (wave,) = namespace["read_waves"](
        [tie_file], StringIO("9\n0\n8"), "z", missing_ties=[9], missing_behaviour=[0]
    )
    assert dict(wave.nodes(data="z")) == {0: 9, 1: None, 2: 8}
    np.testing.assert_equal(
        nl.to_matrix(wave).to_numpy(), [[0, 1, 0], [np.nan, 0, np.nan], [0, 1, 0]]
    )


def test_simulation_rejects_utility_beyond_float32_precision():
    first, _ = make_waves(v=lambda wave, actor: 9e9 * SEX[actor])
    with pytest.raises(nl.NetlabError, match="'altX.v' is 0.5.* such as 2e-10"):
        nl.simulate_saom(first, "density + altX('v')", [-1, 0.5])


def test_simulation_is_invariant_to_covariate_units():
    first, _ = make_waves(
        small=lambda _, actor: SEX[actor], large=lambda _, actor: 9e9 * SEX[actor]
    )
    _, expected = nl.simulate_saom(first, "density + altX('small')", [-1, 0.9], seed=1)
    _, actual = nl.simulate_saom(first, "density + altX('large')", [-1, 1e-10], seed=1)
    assert set(actual.edges) == set(expected.edges)


@pytest.mark.parametrize("coefficient", [1e3, 9e9, 1e30])
def test_tie_choice_kernel_gives_softmax_for_huge_utilities(coefficient):
    waves = make_waves(v=lambda wave, actor: SEX[actor])
    specification = SaomSpecification.from_formulas(
        Panel.from_waves(waves, None, "saom"), "altX('v')", None, None
    )
    parameters = np.array([1, 0, coefficient])
    (step,) = simulate_ministeps(
        specification.build_period(0), parameters, 1, np.random.default_rng(1)
    )
    signs = 1 - 2 * nx.to_numpy_array(waves[0], weight=None)[step.actor]
    signs[step.actor] = 0
    utilities = coefficient * signs * (np.array([SEX[actor] for actor in waves[0]]) - 0.5)
    assert step.probabilities == pytest.approx(softmax(utilities), abs=1e-6)


@pytest.mark.parametrize("unit", [1e-12, 9e9])
def test_fit_is_invariant_to_covariate_units(unit):
    waves = make_waves(v=lambda _, actor: actor % 4, scaled=lambda _, actor: unit * (actor % 4))
    expected = nl.saom(waves, "density + egoXaltX('v')", seed=1)
    actual = nl.saom(waves, "density + egoXaltX('scaled')", seed=1)
    assert actual.converged
    for column in ("estimate", "std_error"):
        rescaled = actual.coefficients[column] * [1, 1, unit**2]
        assert rescaled.tolist() == pytest.approx(expected.coefficients[column].tolist(), abs=0.02)


@pytest.mark.parametrize("value", [np.inf, -np.inf, 1e300, pytest.param(10**400, id="10**400")])
def test_value_beyond_kernel_range_is_rejected(value):
    first, _ = make_waves(v=lambda wave, actor: value if actor == 3 else actor)
    with pytest.raises(nl.NetlabError, match="'v'"):
        nl.simulate_saom(first, "altX('v')", [0])


def test_period_split_into_segments_keeps_total_rate():
    actor_count = 200
    rate = 100
    empty = nx.empty_graph(actor_count, nx.DiGraph)
    _, end = nl.simulate_saom(empty, "density", [0], rates=rate, seed=1)
    # A dyad is tied if its Poisson number of toggles is odd.
    assert nx.density(end) == pytest.approx((1 - np.exp(-2 * rate / actor_count)) / 2, abs=0.01)


def test_dyadic_covariate_without_observed_values_is_rejected():
    covariate = pd.DataFrame(np.nan, list(IDS), list(IDS))
    with pytest.raises(nl.NetlabError, match="Every value .* is NaN"):
        nl.simulate_saom(make_waves()[0], "X('w')", [1], covariates={"w": covariate})


def test_category_order_ignores_letter_case():
    waves = make_waves(sex=lambda _, actor: ["boy", "Girl"][SEX[actor]])
    fit = nl.saom(waves, "density + sameX('sex')", seed=1)
    assert list(fit.details["selection"]["sex"].index) == ["boy", "Girl"]


def test_covariate_keys_spelled_unlike_some_ids_are_rejected():
    covariate = {str(actor): sex for actor, sex in SEX.items()}
    with pytest.raises(nl.NetlabError, match="'1' where the network has the actor '01'"):
        nl.saom(make_waves("{:02}".format), "sameX('sex')", covariates={"sex": covariate})
