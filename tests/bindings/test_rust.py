"""The crate: its own tests, which are in rust/, and the ways to install it."""

import json
import re
import tarfile

import pytest
from support.bindings import WARNINGS_ARE_ERRORS, copy_of_checkout, example, repository_url
from support.library import ROOT, run


@pytest.mark.parametrize("name", ["against_aws_lc", "misuse", "wiping"])
def test_in_rust(name):
    options = ["--locked", "--target-dir", ROOT / "build/cargo", "--test", name]
    report = run("cargo", "test", *options, cwd=ROOT / "tests/bindings/rust").decode()
    assert re.search(r"test result: ok\. [1-9]\d* passed", report)


def run_example(folder, source):
    (folder / "src").mkdir(parents=True)
    (folder / "src/main.rs").write_text(example("rust.md", "rust"))
    package = '[package]\nname = "example"\nedition = "2024"\n'
    (folder / "Cargo.toml").write_text(f"{package}[dependencies]\nburnish-crypto = {{ {source} }}\n")
    assert run("cargo", "run", cwd=folder, env=WARNINGS_ARE_ERRORS).split() == [b"true", b"true"]


def test_the_example_runs_from_a_package(tmp_path):
    sources = copy_of_checkout(tmp_path / "sources")
    run("cargo", "package", "--no-verify", "--target-dir", tmp_path, cwd=sources / "bindings/rust")
    (crate,) = tmp_path.glob("package/*.crate")
    with tarfile.open(crate) as archive:
        assert all(member.isfile() for member in archive)
    run("tar", "-xf", crate, "-C", tmp_path)
    run_example(tmp_path / "example", f"path = {json.dumps(str(tmp_path / crate.stem))}")

    # A folder that the patterns missed would leave the portable code, which passes every other test.
    (library,) = tmp_path.glob("example/target/debug/build/burnish-crypto-*/out/libburnish.a")
    isa = run("cc", "-dumpmachine").decode().split("-")[0]
    members = run("ar", "t", library).decode().split()
    for kernel in (ROOT / "crypto/tuned").glob(f"*/{isa}/*.S"):
        assert any(member.endswith(f"-{kernel.stem}.o") for member in members)


def test_the_example_runs_from_a_git_url(tmp_path):
    run_example(tmp_path / "example", f"git = {json.dumps(repository_url(tmp_path / 'repository'))}")


def test_the_code_options_are_those_of_the_other_bindings():
    script = (ROOT / "bindings/common/build-archive").read_text()
    expected = re.search(r"for option in ([^;]*);", script)[1].replace("\\", "").split()
    listed = re.search(r"CODE_OPTIONS.*?= \[(.*?)\]", (ROOT / "bindings/rust/build.rs").read_text(), re.S)[1]
    assert re.findall('"(.*?)"', listed) == expected
