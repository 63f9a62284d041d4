import numpy as np
import pandas as pd
import pytest

import netlab as nl
from netlab.errors import LimitExceededError


def test_matrix_above_actor_limit_raises():
    with pytest.raises(LimitExceededError, match="5,000 actors"):
        nl.plot.matrix(pd.DataFrame(np.broadcast_to(0.0, (5_001, 5_001)), copy=False))
