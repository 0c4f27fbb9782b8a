import pytest

from gesteme.synthetic import SIGNALS, make_continuous_dataset, make_dataset


@pytest.fixture(scope="session")
def taught():
    return make_dataset(people=3, takes=2, signals=SIGNALS[:4])


@pytest.fixture(scope="session")
def strangers():
    return make_dataset(people=2, takes=2, signals=SIGNALS[:4], seed=1)


@pytest.fixture(scope="session")
def routines():
    return make_continuous_dataset(people=4, takes=2, signals=SIGNALS[:4])
