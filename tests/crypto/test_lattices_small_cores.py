"""The lattice kernels for small cores. Tests marked `known_answers` run them under qemu."""

import re
import sys
from importlib import import_module

import pytest
from support.library import FOR_GENERATORS, ROOT, built, run

from burnish import Outcome, optimize_file, prove_file


def source_of(kernels, argument):
    generator = ROOT / "crypto/kernels" / kernels / "generate.py"
    return run(sys.executable, generator, argument, env=FOR_GENERATORS).decode()


@pytest.mark.parametrize(("core", "isa"), [("m4", "armv7"), ("m7", "armv7"), ("m55", "helium")])
def test_firmware_links_the_tuning_for_its_core_alone(core, isa):
    symbols = run("arm-none-eabi-nm", built(f"cortex-{core}") / "driver").decode()
    assert re.findall(r" burnish_ml[a-z]+_([a-z0-9]+)_\w*ntt_cortex_(\w+)", symbols) == [(isa, core)] * 4


@pytest.mark.parametrize(
    ("kernels", "argument", "function", "right", "wrong"),
    [
        ("mlkem/armv7", "cortex_m4", "mlkem_armv7_ntt_cortex_m4", "movw r2, #10", "movw r2, #0"),
        ("mldsa/armv7", "cortex_m4", "mldsa_armv7_inverse_ntt_cortex_m4", "smmulr", "smmul"),
        ("mlkem/helium", "cortex_m55", "mlkem_helium_ntt_cortex_m55", "[r1], #8", "[r1], #16"),
        ("mldsa/helium", "cortex_m55", "mldsa_helium_inverse_ntt_cortex_m55", "vrshr", "vshr"),
        ("mlkem/riscv64", "products", "mlkem_rvv_reduce", "vminu.vv", "vmin.vv"),
        ("mlkem/riscv64", "transforms", "mlkem_rvv_ntt", "vsub.vv", "vadd.vv"),
        ("mlkem/riscv64", "packing", "mlkem_rvv_decode", "vzext", "vsext"),
    ],
)
def test_a_planted_fault_is_refuted(tmp_path, kernels, argument, function, right, wrong):
    source = source_of(kernels, argument)
    assert right in source
    (tmp_path / "f.S").write_text(source.replace(right, wrong))
    (contract,) = (ROOT / "crypto/kernels" / kernels).glob("*.contract")
    proofs = prove_file(
        tmp_path / "f.S", contract=contract, functions=[f"burnish_{function}"], time_limit=300
    )
    assert proofs.outcome is Outcome.REFUTED


@pytest.mark.parametrize(("title", "most"), [("ML-KEM NTT", 960), ("ML-DSA NTT", 2040)])
def test_modelled_cycles_on_helium(title, most, tmp_path, monkeypatch):
    """Of what ships, and of what the optimizer makes today."""
    monkeypatch.syspath_prepend(ROOT / "bench")
    bench = import_module("helium")
    shipped, function = bench.shipped(title, "cortex-m55")
    clean, tuned = tmp_path / "clean.S", tmp_path / "tuned.S"
    clean.write_text(source_of(f"{bench.TRANSFORMS[title][0]}/helium", "cortex_m55"))
    contract = ROOT / "crypto/kernels" / bench.TRANSFORMS[title][0] / "helium/transforms.contract"
    optimize_file(clean, cpu="cortex-m55", output=tuned, functions=[function], contract=contract)
    for path in (shipped, tuned):
        assert max(bench.cycles_of_a_call(path, function, "cortex-m55")) <= most
        assert bench.code_bytes(path, function) < 1200
