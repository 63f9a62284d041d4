"""Settings shared by the tests, the docstring examples and the notebooks."""

import os

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import netlab as nl

os.environ.update(NETLAB_STRICT="1", TQDM_DISABLE="1")


@pytest.fixture(autouse=True)
def doctest_names_and_figure_cleanup(doctest_namespace):
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    doctest_namespace.update(nl=nl, nx=nx, np=np, pd=pd)
    yield
    pyplot.close("all")
