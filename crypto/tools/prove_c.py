"""Prove with Frama-C that the library's C has no undefined behaviour, and meets its kernels' `requires`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import levels
from silver.frama import FramaC
from silver.inventory import defined_functions
from silver.plan import Plan, Proof, SilverError, read_plan
from silver.verdict import Verdict, excuse, gaps, judge, open_assumptions, unchecked_calls

CRYPTO = Path(__file__).resolve().parents[1]
FOLDER = CRYPTO.parent / "build/silver"
MOST_PROBLEMS_SHOWN = 25


def prove(plan: Plan, proofs: Sequence[Proof], workers: int) -> list[Verdict]:
    frama_c = FramaC(plan, FOLDER)

    def attempt(proof: Proof) -> Verdict:
        try:
            return judge(plan, proof, frama_c.run(proof))
        except SilverError as error:
            return Verdict(proof, [str(error)])

    verdicts = []
    with ThreadPoolExecutor(workers) as pool:
        for verdict in pool.map(attempt, proofs):
            outcome = f"NOT PROVED, see {frama_c.log_of(verdict.proof)}" if verdict.problems else "proved"
            cost = f"{verdict.seconds:.1f} CPU s" if verdict.seconds else "not run again"
            print(f"C of {verdict.proof.name}: {outcome}, {cost}", flush=True)
            for problem in verdict.problems[:MOST_PROBLEMS_SHOWN]:
                print(f"  {problem.replace(f'{CRYPTO.parent}/', '')}", flush=True)
            verdicts.append(verdict)
    return verdicts


def check_whole(plan: Plan, verdicts: Sequence[Verdict], *, write: bool) -> list[str]:
    """What only all the proofs together can show, and then the levels."""
    defined = defined_functions(CRYPTO, FOLDER)
    short = gaps(plan, [verdict for verdict in verdicts if not verdict.proof.extended], defined)
    problems = [*open_assumptions(verdicts, defined), *unchecked_calls(plan, verdicts)]
    problems += [f"{each.file}: {each.name}: {gap}" for each, gap in short.items() if not excuse(plan, each)]
    if problems or any(verdict.problems for verdict in verdicts):
        return problems
    # One family may reach all of a function that another, which has no proof, calls with other arguments.
    reasons = {(each.file, each.name): excuse(plan, each) for each in defined}
    print(f"{sum(not reason for reason in reasons.values())} of {len(defined)} C functions are Silver")
    if write:
        levels.write_for_c(reasons)
    return [] if levels.is_current_for_c(reasons) else ["docs/levels.md is out of date: run `make levels`"]


def show_remainder(plan: Plan, verdicts: Sequence[Verdict]) -> None:
    """What a part of the proofs leaves to the others."""
    print(
        "assumed:", ", ".join(sorted({name for verdict in verdicts for name in verdict.assumes})) or "nothing"
    )
    entered = sorted({function for verdict in verdicts for function in verdict.statements})
    for function, gap in gaps(plan, verdicts, entered).items():
        print(f"{function.file}: {function.name}: {gap}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", metavar="TEXT", help="only the proofs whose name has TEXT")
    parser.add_argument("--jobs", type=int, default=2, metavar="N", help="proofs at a time")
    parser.add_argument("--all", action="store_true", help="also the extended proofs")
    parser.add_argument("--remainder", action="store_true", help="with --only, show what is left to others")
    parser.add_argument("--write", action="store_true", help="rewrite the C's levels in docs/levels.md")
    options = parser.parse_args()

    plan = read_plan(CRYPTO)
    proofs = [
        each for each in plan.proofs if options.only in each.name and (options.all or not each.extended)
    ]
    if not proofs:
        sys.exit(f"no proof has '{options.only}' in its name")
    verdicts = prove(plan, proofs, options.jobs)
    problems = [] if options.only else check_whole(plan, verdicts, write=options.write)
    print(*problems, sep="\n", end="\n" if problems else "")
    if options.remainder:
        show_remainder(plan, verdicts)
    if problems or any(verdict.problems for verdict in verdicts):
        sys.exit("not all of the C is proved")


if __name__ == "__main__":
    try:
        main()
    except SilverError as failure:
        sys.exit(str(failure))
