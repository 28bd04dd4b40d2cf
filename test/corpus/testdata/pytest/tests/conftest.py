import json
import pathlib

import pytest


@pytest.fixture
def basket():
    return json.loads((pathlib.Path(__file__).parent / "data/basket.json").read_text())
