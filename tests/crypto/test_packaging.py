"""The library as its users get it."""

import os
import re
import shutil
import sys

import pytest
from support.library import ROOT, Driver, built, run
from support.rsa_keys import key, pem

HEADER = (ROOT / "crypto/include/burnish.h").read_text()


def test_a_program_elsewhere_builds_against_the_installed_library_and_signs(tmp_path):
    prefix, project = tmp_path / "prefix", tmp_path / "project"
    run("cmake", "--install", built("native"), "--prefix", prefix)
    shutil.copytree(ROOT / "tests/crypto/consumer", project)
    (example,) = re.findall(r"```c\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
    (project / "sign.c").write_text(example)
    (project / "key.pem").write_bytes(pem("PRIVATE KEY", key().pkcs8))

    run("cmake", "-S", project, "-B", project, f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", project)
    (package,) = prefix.glob("**/pkgconfig")
    environment = os.environ | {"PKG_CONFIG_PATH": str(package), "LD_LIBRARY_PATH": str(package.parent)}
    flags = run("pkg-config", "--cflags", "--libs", "burnish", env=environment).decode().split()
    run("cc", "-std=c99", "-Wall", "-Wextra", "-Werror", "sign.c", "-o", "sign", *flags, cwd=project)

    expected = run("openssl", "dgst", "-sha256", "-sign", project / "key.pem", input=b"hello")
    for program in ("sign", "sign_shared", "sign_static"):
        assert run(project / program, input=(project / "key.pem").read_bytes(), env=environment) == expected


@pytest.mark.parametrize("build", ["native", "aarch64"])
def test_only_the_header_s_calls_are_exported(build):
    symbols = run("nm", "--dynamic", "--defined-only", "-j", built(build) / "burnish/libburnish.so")
    assert set(symbols.decode().split()) == set(
        re.findall(r"BURNISH_(?:API|CHECKED) [^(;#]*?(\w+)\(", HEADER)
    ) - {"__attribute__"}
    inner = run("nm", "--extern-only", "--defined-only", "-j", built(build) / "burnish/libburnish.a")
    assert [
        name for name in inner.decode().split() if not name.startswith("burnish_") and ":" not in name
    ] == []


@pytest.mark.parametrize("build", ["native", "aarch64"])
def test_every_object_has_the_stack_and_branch_notes(build):
    listing = run(
        "readelf", "--wide", "--notes", "--sections", built(build) / "burnish/libburnish.a"
    ).decode()
    objects = listing.split("File: ")[1:]
    assert objects
    for each in objects:
        assert ".note.GNU-stack" in each
        assert re.search("feature: (IBT, SHSTK|BTI)", each), each.splitlines()[0]


def test_x18_is_left_alone():
    code = run("aarch64-linux-gnu-objdump", "-d", built("aarch64") / "burnish/libburnish.a").decode()
    assert re.search(r"\bx17\b", code)
    assert not re.search(r"\b[xw]18\b", code)


def test_the_shared_library_needs_only_libc():
    dynamic = run("readelf", "--dynamic", built("native") / "burnish/libburnish.so").decode()
    assert re.findall(r"\[(lib.*)\]", dynamic) == ["libc.so.6", "libburnish.so.0"]


def test_every_status_has_its_name_a_message_and_a_line_in_the_manual():
    manual = (ROOT / "docs/library.md").read_text()
    statuses = re.findall(r"BURNISH_ERROR_(\w+) = (\d+)", HEADER)
    with Driver() as driver:
        replies = [driver.ask("status_message", int(number)) for _, number in statuses]
        assert driver.ask("status_message", 999).outputs == [b"unknown status"]
    assert [reply.status for reply in replies] == [name for name, _ in statuses]
    assert len({reply.outputs[0] for reply in replies}) == len(statuses) > 20
    assert [name for name, _ in statuses if f"`{name}`" not in manual] == []


def test_an_unknown_back_end_is_ignored():
    driver = Driver("native/fastest")
    with Driver() as default:
        assert driver.get("backend") == default.get("backend")
    assert driver.close() == 0


def test_generated_constants_are_current():
    scripts = list((ROOT / "crypto/src").glob("*/*.py"))
    assert scripts
    for script in scripts:
        files = [path.read_bytes() for path in script.parent.glob("*.[ch]")]
        for arguments in (["p256"], ["p384"], ["p521"]) if script.parent.name == "nist" else ([],):
            assert run(sys.executable, script, *arguments) in files
