"""Prove the library as it is linked: every assembly kernel, then the timing of the public calls."""

from __future__ import annotations

import argparse
import gc
import platform
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

import completeness
import firmware
import gold
import levels
from levels import Level, Result

from burnish import BurnishError, Outcome
from burnish.binary import load_image
from burnish.build.manifest import read_manifest
from burnish.contract import Contract, load_contracts
from burnish.deadline import Deadline
from burnish.errors import InputError
from burnish.prove.verification import Judge, Property

CRYPTO = Path(__file__).resolve().parents[1]
ROOT = CRYPTO.parent
SECONDS_PER_JOB = 1200
# The timing of the C is not proved for these. On Armv7 it cannot be: burnish.contract has 64-bit sizes,
# and the decoder does not follow that target's addresses of data.
KERNELS_ONLY = ("armv7", "riscv64")
# A proof makes millions of terms and few cycles of references.
RARE_COLLECTIONS = (200_000, 20, 50)


class Job(NamedTuple):
    isa: str
    library: Path
    functions: tuple[str, ...]
    contract: Path | None
    # The tuned file. Without one, the job is the timing of C and assembly together.
    source: Path | None


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{done.stdout}{done.stderr}\n{command[0]} failed")
    return done.stdout


def build(isa: str) -> Path:
    is_native = isa == platform.machine()
    folder = ROOT / "build" if is_native else ROOT / "build" / isa
    triple = "arm-linux-gnueabihf" if isa == "armv7" else f"{isa}-linux-gnu"
    toolchain = [] if is_native else [f"-DCMAKE_TOOLCHAIN_FILE={CRYPTO}/cmake/{triple}.cmake"]
    output_of("cmake", "-S", ROOT, "-B", folder, "-DBURNISH_WERROR=ON", *toolchain)
    output_of("cmake", "--build", folder)
    return folder


def functions_of(compiled: Path) -> tuple[str, ...]:
    """The global symbols in the code of the object that was linked, so that none can be overlooked."""
    symbols = map(str.split, output_of("nm", "--extern-only", "--defined-only", compiled).splitlines())
    return tuple(name for _, kind, name in symbols if kind in "TW")


def jobs_of(isa: str) -> Iterator[Job]:
    folder = build(isa)
    library = folder / "libburnish.so"
    contracts = {each.output.resolve(): each.contract for each in read_manifest(CRYPTO / "burnish.toml")}
    for source in sorted(CRYPTO.glob(f"tuned/*/{isa}/*.S")):
        if source not in contracts:
            sys.exit(f"{source.relative_to(ROOT)}: no manifest makes this file, so it has no contract")
        compiled = folder / firmware.OBJECTS / f"{source.relative_to(ROOT)}.o"
        yield Job(isa, library, functions_of(compiled), contracts[source], source)
    for source, compiled in firmware.unproved_objects(folder, output_of) if isa == "armv7" else ():
        yield Job(isa, compiled, functions_of(compiled), contracts.get(source), source)
    if isa not in KERNELS_ONLY:
        yield timing_job(isa, library)


def timing_job(build_name: str, library: Path) -> Job:
    calls = load_contracts(str(CRYPTO / "burnish.contract"), [])
    if problems := completeness.problems(calls):
        sys.exit("\n".join(problems))
    public = tuple(name for name in levels.public_calls() if name in calls)
    return Job(build_name, library, public, CRYPTO / "burnish.contract", None)


def batches(jobs: Sequence[Job]) -> list[list[Job]]:
    """Files with one contract file go together, so that a kernel which another calls is proved once."""
    grouped = defaultdict(list)
    for job in jobs:
        grouped[job.library, job.contract or job.source].append(job)
    return list(grouped.values())


def run(batch: Sequence[Job]) -> tuple[list[Result], float]:
    start = time.process_time()
    try:
        return list(_results(batch)), time.process_time() - start
    except BurnishError as error:
        return [Result(j.isa, j.source, name, None, str(error)) for j in batch for name in j.functions], 0


def _results(batch: Sequence[Job]) -> Iterator[Result]:
    deadline = Deadline.after(SECONDS_PER_JOB * len(batch))
    first, sources = batch[0], [str(job.source) for job in batch if job.source]
    images = load_image(str(first.library))
    contract_file = str(first.contract) if first.contract else None
    contracts = load_contracts(contract_file, sources, deadline, images[0].architecture.address_bits)
    if sources and (trusted := [name for name, each in contracts.items() if _is_trusted(each)]):
        raise InputError(f"a kernel's proof may assume nothing, but the contract of {trusted[0]} does")
    properties = frozenset(Property if sources else [Property.TIMING])
    judge = Judge(images, contracts, properties, deadline)
    for job in batch:
        yield from (_result(job, name, contracts.get(name), judge) for name in job.functions)


def _result(job: Job, name: str, contract: Contract | None, judge: Judge) -> Result:
    if contract is None or contract.signature.external:
        return Result(job.isa, job.source, name, None, "it has no contract")
    (verdict,) = (each for each in judge.report([name]).verdicts if each.function == name)
    if verdict.outcome is not Outcome.PROVED:
        problem = f"{verdict.outcome.value}: {verdict.location}: {verdict.reason}"
        return Result(job.isa, job.source, name, None, problem)
    level = Level.GOLD if gold.is_gold(contract) else Level.SILVER
    return Result(job.isa, job.source, name, level if job.source else Level.BRONZE)


def _is_trusted(contract: Contract) -> bool:
    return contract.signature.external or contract.declassifies or contract.result_bound is not None


def title_of(job: Job) -> str:
    return str(job.source.relative_to(CRYPTO)) if job.source else f"timing of the public calls on {job.isa}"


def prove(jobs: Sequence[Job], workers: int) -> list[Result]:
    results, grouped = [], batches(jobs)
    with ProcessPoolExecutor(
        workers, None, gc.set_threshold, RARE_COLLECTIONS, max_tasks_per_child=1
    ) as pool:
        for batch, (some, seconds) in zip(grouped, pool.map(run, grouped), strict=True):
            proved = sum(result.level is not None for result in some)
            title = title_of(batch[0]) + (f" and {len(batch) - 1} more" if batch[1:] else "")
            print(f"{title}: {proved} of {len(some)} proved, {seconds:.1f} CPU s", flush=True)
            for result in some:
                if result.level is None:
                    print(f"  {result.function}: {result.problem}", flush=True)
            results += some
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT", help="only the jobs whose title has TEXT")
    parser.add_argument("--jobs", type=int, default=2, metavar="N", help="proofs at a time")
    parser.add_argument("--write", action="store_true", help="rewrite the levels in docs/levels.md")
    parser.add_argument("--sample", action="store_true", help="and measure its shares of time again")
    options = parser.parse_args()

    isas = sorted({platform.machine(), "aarch64", *KERNELS_ONLY}, reverse=True)
    jobs = [job for isa in isas for job in jobs_of(isa) if options.only in title_of(job)]
    if not jobs:
        sys.exit(f"no job has '{options.only}' in its title")
    results = prove(sorted(jobs, key=lambda job: job.source is None), options.jobs)
    if any(result.level is None for result in results):
        sys.exit("not everything is proved")
    if options.only or "x86_64" not in isas:
        return
    if options.write or options.sample:
        levels.write(results, sample=options.sample)
    elif not levels.is_current(results):
        sys.exit("docs/levels.md is out of date: run `make levels`")


if __name__ == "__main__":
    main()
