"""What a build writes, what it takes from the cache, and how it survives a kill."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

import psutil
import pytest
from support.projects import BUILD, CODE, CONTRACT, kernel, wait_for

import burnish
from burnish.build import job
from burnish.build.manifest import read_manifest
from burnish.folders import cache_folder

WITH_INPUTS = {
    "burnish.toml": 'include = ["kernels/burnish.toml"]\n',
    "kernels/burnish.toml": """[[kernel]]
source = "f.S"
contract = "f.contract"
cpus = ["../models/mine.toml"]
include_dirs = ["../include"]
rules = ["rules.toml"]
defines = ['CHOSEN="chosen.h"']
""",
    "kernels/f.S": f'#include "outer.h"\n#include CHOSEN\n.include "../shared/macros.inc"\n{CODE}',
    "kernels/f.contract": "from parts.steps import STEP\n" + CONTRACT.format(step="STEP"),
    "kernels/parts/steps.contract": "STEP = 5\n",
    "kernels/rules.toml": (Path(__file__).parents[2] / "examples/rules/split_vector_load.toml").read_text(),
    "include/outer.h": "#include <inner.h>\n",
    "include/inner.h": "#define STEP 5\n",
    "include/chosen.h": "\n",
    "shared/macros.inc": "\n",
    "models/mine.toml": 'format = 1\nextends = "base.toml"\n',
    "models/base.toml": 'format = 1\nextends = "cortex-a55"\n',
}


def key():
    (recipe,) = read_manifest(Path("burnish.toml"))
    return job.prepare(recipe).job.key


def test_each_kernel_is_tuned_for_each_cpu_and_then_cached(project):
    manifest = '[[kernel]]\nsource = "k.S"\ncpus = ["cortex-a55", "graviton2"]\noutput = "out/k_{cpu}.S"\n'
    project.write({"k.S": kernel(1), "burnish.toml": manifest})
    first = burnish.build_manifest()
    assert [(built.output, built.status, built.cached) for built in first] == [
        ("out/k_cortex_a55.S", "proved", False),
        ("out/k_neoverse_n1.S", "proved", False),
    ]
    assert first[0].cycles_after < first[0].cycles_before
    assert "correct" in first[0].message
    assert burnish.prove_file(first[0].output).outcome is burnish.Outcome.PROVED
    content, stamp = Path(first[0].output).read_bytes(), os.stat(first[1].output).st_mtime_ns
    assert b"do not edit" in content.splitlines()[0]
    Path(first[0].output).write_text("edited")
    assert all(built.cached for built in burnish.build_manifest())
    assert Path(first[0].output).read_bytes() == content
    assert os.stat(first[1].output).st_mtime_ns == stamp


def test_a_job_gets_every_file_that_it_reads(project):
    project.write(WITH_INPUTS)
    (built,) = burnish.build_manifest()
    assert (built.status, built.output) == ("proved", "kernels/tuned/mine/f.S"), built.message


@pytest.mark.parametrize("name", [name for name in WITH_INPUTS if not name.endswith("burnish.toml")])
def test_every_input_is_in_the_key(project, name):
    project.write(WITH_INPUTS)
    before = key()
    project.write({name: WITH_INPUTS[name] + "\n"})
    assert key() != before


def test_the_key_has_options_and_tool_but_not_the_place(project, tmp_path, monkeypatch):
    project.write(WITH_INPUTS)
    keys = [key()]
    monkeypatch.chdir(shutil.copytree(project.folder, tmp_path / "elsewhere"))
    assert key() == keys[0]
    monkeypatch.chdir(project.folder)
    project.write({"kernels/burnish.toml": WITH_INPUTS["kernels/burnish.toml"] + "seed = 1\n"})
    keys.append(key())
    monkeypatch.setattr(job, "tool_version", lambda: "another")
    assert len({*keys, key()}) == 3


def test_a_damaged_cache_entry_is_built_again(project):
    project.of_kernels(1)
    burnish.build_manifest()
    good = project.outputs()
    (entry,) = cache_folder().glob("build/*")
    entry.write_bytes(entry.read_bytes().replace(b"add", b"sub"))
    assert not burnish.build_manifest()[0].cached
    assert project.outputs() == good


def test_a_cache_that_cannot_be_written_loses_nothing(project, monkeypatch):
    project.of_kernels(1)
    monkeypatch.setenv("BURNISH_CACHE", "k0.S")
    (built,) = burnish.build_manifest()
    assert "not cached" in built.notes[-1]
    assert project.outputs()


def test_the_cache_follows_xdg(monkeypatch):
    monkeypatch.delenv("BURNISH_CACHE", raising=False)
    monkeypatch.setenv("HOME", "/home/someone")
    monkeypatch.setenv("XDG_CACHE_HOME", "/elsewhere")
    assert cache_folder() == Path("/elsewhere/burnish")
    monkeypatch.setenv("XDG_CACHE_HOME", "")
    assert cache_folder() == Path("/home/someone/.cache/burnish")


def test_a_refuted_kernel_keeps_its_old_output_and_stops_no_other(project):
    project.of_kernels(2)
    project.write({"k0.S": kernel(1, claimed=2), "tuned/cortex_a55/k0.S": "precious"})
    done = subprocess.run([*BUILD, "--json"], capture_output=True, text=True)
    document = json.loads(done.stdout)
    assert (done.returncode, document["status"]) == (1, "refuted")
    assert [built["status"] for built in document["kernels"]] == ["refuted", "proved"]
    assert "k0.S:" in document["kernels"][0]["message"]
    assert project.outputs()["k0.S"] == b"precious"
    assert len(list(cache_folder().glob("build/*"))) == 1


def test_a_generator_is_run_and_its_faults_can_be_looked_up(project):
    project.write(
        {
            "make.py": f"import sys\nprint({kernel(1)!r}.replace('add x0', sys.argv[1] + ' x0'))\n",
            "burnish.toml": "[defaults]\ncpus = ['cortex-a55']\n"
            "[[kernel]]\nname = 'good'\ngenerator = 'make.py'\narguments = ['add']\n"
            "[[kernel]]\nname = 'bad'\ngenerator = 'make.py'\narguments = ['adf']\n",
        }
    )
    good, bad = burnish.build_manifest()
    assert (good.status, bad.status) == ("proved", "error")
    assert b"make.py add" in project.outputs()["good.S"]
    file, line, _ = bad.message.split(":", 2)
    assert "adf" in Path(file).read_text().splitlines()[int(line) - 1]
    assert [built.name for built in burnish.build_manifest(only="good")] == ["good"]


def test_a_generator_imports_from_the_include_folders(project):
    project.write(
        {
            "common/text.py": f"KERNEL = {kernel(1)!r}\n",
            "own/make.py": "from text import KERNEL\nprint(KERNEL)\n",
            "burnish.toml": "[[kernel]]\ngenerator = 'own/make.py'\ncpus = ['cortex-a55']\n"
            "include_dirs = ['common']\n",
        }
    )
    assert [built.status for built in burnish.build_manifest()] == ["proved"]


@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_build_leaves_no_worker_and_resumes(project, blow):
    project.of_kernels(4)
    with subprocess.Popen([*BUILD, "--jobs", "1"], stderr=subprocess.PIPE, text=True) as build:
        wait_for(project.outputs)
        workers = wait_for(psutil.Process(build.pid).children)
        build.send_signal(blow)
        assert "Traceback" not in build.stderr.read()
    wait_for(lambda: not any(map(is_alive, workers)))
    finished = len(project.outputs())
    results = burnish.build_manifest()
    assert finished <= sum(built.cached for built in results) < 4
    assert {built.status for built in results} == {"proved"}


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_worker_that_dies_fails_its_own_job_alone(project):
    project.of_kernels(2)
    with subprocess.Popen([*BUILD, "--jobs", "1"], stdout=subprocess.PIPE, text=True) as build:
        wait_for(psutil.Process(build.pid).children)[0].kill()
        assert "killed by signal 9" in build.stdout.read()
    assert (build.returncode, len(project.outputs())) == (3, 1)
