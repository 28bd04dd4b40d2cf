import pytest


def test_passes():
    print("said by a test that passes")


def test_fails():
    print("said by a test that fails")
    assert 1 + 2 == 4


@pytest.mark.skip(reason="not today")
def test_skips():
    pass


@pytest.mark.xfail
def test_xfails():
    assert False


@pytest.mark.parametrize("text", ["1-2", "a/b", "x[0] > y", "a::b.c"])
def test_parameters(text):
    assert text != "a/b"


@pytest.mark.parametrize("n", [1, pytest.param(2, marks=pytest.mark.skip)])
def test_one_parameter_skips(n):
    pass


@pytest.fixture
def leaky():
    yield
    raise RuntimeError("could not tidy up")


def test_teardown_errs(leaky):
    pass


class TestGroup:
    def test_method(self):
        pass
