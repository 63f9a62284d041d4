import pytest

import netlab as nl


def test_list_of_axes_as_ax_raises():
    with pytest.raises(nl.NetlabError, match="ax.? must be one"):
        nl.plot.network(nl.datasets.line(3), ax=nl.plot.panels(2))
