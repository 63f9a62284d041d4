"""Compare netlab with each installed peer program, on the same input in the same run."""

import importlib.util
import shutil
from functools import partial

from benchmarks.descriptive import peers as descriptive_peers
from benchmarks.io import peers as io_peers
from benchmarks.models import ergm_peers, latent_peers, saom_peers
from benchmarks.positions import peers as position_peers
from benchmarks.rscript import has_r_package
from benchmarks.subgroups import peers as subgroup_peers
from benchmarks.tables import print_header

has_ergmx = partial(importlib.util.find_spec, "ergmx")
has_sna = partial(has_r_package, "sna")
# Command-line name: (generator of comparisons, predicate that its peer is installed).
BENCHMARKS = {
    "ergm_fits": (ergm_peers.compare_ergm_fits, has_ergmx),
    "ergm_groups": (ergm_peers.compare_grouped_fits, has_ergmx),
    "ergm_surveys": (ergm_peers.compare_constrained_fits, has_ergmx),
    "rsiena": (saom_peers.compare_saom_fits, partial(has_r_package, "RSiena")),
    "metropolis": (ergm_peers.compare_metropolis_steps, has_ergmx),
    "amen": (latent_peers.compare_ame_fits, partial(has_r_package, "amen")),
    "latent_spaces": (latent_peers.compare_latent_space_fits, has_ergmx),
    "dyads": (latent_peers.compare_p2_fits, partial(has_r_package, "dyads")),
    "lme4": (latent_peers.compare_poisson_fits, partial(has_r_package, "lme4")),
    "blockmodeling": (
        position_peers.compare_with_blockmodeling,
        partial(has_r_package, "blockmodeling"),
    ),
    "sna": (position_peers.compare_profile_distances, has_sna),
    "qap_speed": (descriptive_peers.compare_qap, has_sna),
    "cug_speed": (descriptive_peers.compare_cug_tests, has_sna),
    "mcl": (subgroup_peers.compare_mcl, partial(shutil.which, "mcl")),
    "igraph_methods": (subgroup_peers.compare_with_igraph, lambda: True),
    "reading": (io_peers.compare_edge_list_readers, lambda: True),
}


def main(*selected_names):
    skipped_names = []
    print_header("Work", "Peer", "Its time", "netlab", "Ratio", "Answers")
    for name, (generate_comparisons, is_peer_installed) in BENCHMARKS.items():
        if selected_names and name not in selected_names:
            continue
        if not is_peer_installed():
            skipped_names.append(name)
            continue
        for comparison in generate_comparisons():
            print(comparison, flush=True)
    if skipped_names:
        print(f"\nSkipped because the peer is not installed: {', '.join(skipped_names)}.")
