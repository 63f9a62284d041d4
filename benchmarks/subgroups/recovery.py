"""Recovery of planted partitions by each detection method, as between-group density rises."""

import pandas as pd

import netlab as nl
from benchmarks.tables import print_header, print_row

NETWORK_COUNT = 20
GROUP_SIZES = ([20, 20, 20], [10, 20, 30])
WITHIN_DENSITY = 0.6
BETWEEN_DENSITIES = (0.01, 0.05, 0.1, 0.15, 0.2, 0.3)


def compute_mean_agreement(group_sizes, between_density):
    """Return each method's mean adjusted Rand index with the planted partition."""
    total = 0
    for seed in range(NETWORK_COUNT):
        G = nl.planted_groups(group_sizes, WITHIN_DENSITY, between_density, seed=seed)
        table = nl.compare_partitions(G, nl.every_method(G, 3, seed=0), truth="group")
        total = total + table["agreement"]
    return total / NETWORK_COUNT


def main():
    for group_sizes in GROUP_SIZES:
        columns = {
            density: compute_mean_agreement(group_sizes, density) for density in BETWEEN_DENSITIES
        }
        print_header(f"Groups of {group_sizes}", *columns)
        for method, row in pd.DataFrame(columns).iterrows():
            print_row(method, *(f"{value:.2f}" for value in row))
