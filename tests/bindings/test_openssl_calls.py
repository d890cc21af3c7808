"""Wrong lengths, wrong keys and many threads, in a C program under the sanitizers."""

import os
from pathlib import Path

import pytest
from support.library import built, run
from support.openssl import newer_openssl

ALGORITHMS = ["RSA", "P-256", "P-521", "X25519", "ED25519", "ML-KEM-512", "X25519MLKEM768", "ML-DSA-87"]


@pytest.fixture(scope="module", params=["system", "newer"])
def program(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("openssl") / "calls"
    options = ["-g", "-Wall", "-Werror", "-pthread", "-fsanitize=address,undefined,fuzzer-no-link"]
    if request.param == "newer":
        prefix = Path(newer_openssl()).parents[1]
        options += [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
    run("clang", *options, Path(__file__).with_name("openssl_calls.c"), "-lcrypto", "-o", path)
    return path


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_errors_or_right_results(program, algorithm):
    module = built("sanitizers") / "burnish/burnish.so"
    assert (
        run(program, module, algorithm, env=os.environ | {"OPENSSL_CONF": os.devnull}, timeout=300)
        == b"done\n"
    )
