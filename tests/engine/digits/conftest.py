import numpy as np
import pytest

from engine.digits.generate import write
from engine.digits.recognizer import Recognizer
from engine.digits.references import TRAINING_FILE, load
from engine.digits.templates import TEMPLATES
from engine.digits.values import Options


@pytest.fixture(scope="session")
def small():
    return Recognizer.build(Options(references=1_000))


@pytest.fixture(scope="session")
def digit_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("digit-cache")


@pytest.fixture(scope="session")
def full(digit_cache):
    return Recognizer.build(Options(), cache_folder=digit_cache)


@pytest.fixture(scope="session")
def mnist():
    return load(TRAINING_FILE, 2_000)


@pytest.fixture(scope="session")
def written():
    """The digits 0 to 9, about 100 units high, in hands that are not among the references."""
    random = np.random.default_rng(5)
    return [write(styles[0], random) for styles in TEMPLATES]
