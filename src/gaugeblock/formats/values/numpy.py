"""Values in memory."""

import numpy as np

from gaugeblock.formats.dataset import SOLE_NAME, Dataset
from gaugeblock.formats.opening import Opened, Request
from gaugeblock.storage.memory import Value


def open_arrays(request: Request) -> Opened[Dataset]:
    assert isinstance(request.source, Value)
    dataset = Dataset()
    dataset.add_whole(SOLE_NAME, np.asanyarray(request.source.value))
    return dataset.opened(request)
