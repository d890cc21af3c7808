import functools

import pytest
from support.library import EVERYWHERE, NIST_BACKENDS, RISCV_VECTORS, SMALL_TARGETS, Driver, run
from support.openssl import newer_openssl


def pytest_generate_tests(metafunc):
    if "everywhere" in metafunc.fixturenames:
        more = SMALL_TARGETS if metafunc.definition.get_closest_marker("known_answers") else []
        vectors = RISCV_VECTORS if metafunc.definition.get_closest_marker("riscv_vectors") else []
        metafunc.parametrize("everywhere", EVERYWHERE + more + vectors, indirect=True)


@pytest.fixture
def everywhere(request, monkeypatch):
    if request.param in SMALL_TARGETS:
        part = SMALL_TARGETS.index(request.param), len(SMALL_TARGETS)
        monkeypatch.setattr("support.library.part_of_cases", part)
    elif request.param in RISCV_VECTORS:
        part = RISCV_VECTORS.index(request.param), len(SMALL_TARGETS)
        monkeypatch.setattr("support.library.part_of_cases", part)
    with Driver(request.param) as driver:
        yield driver


@pytest.fixture(params=NIST_BACKENDS)
def nist_backend(request):
    with Driver(request.param) as driver:
        yield driver


@pytest.fixture
def driver():
    """The best back end, under AddressSanitizer and UndefinedBehaviorSanitizer."""
    with Driver("sanitizers/") as driver:
        yield driver


@pytest.fixture(scope="session")
def new_openssl():
    """Runs OpenSSL 3.5 or later, as in `new_openssl("pkey", "-pubout", input=pem)`, and gives its output."""
    return functools.partial(run, newer_openssl())
