"""From a manifest to its outputs: take what the cache has, run the rest, and write what is proved."""

from __future__ import annotations

import os
import pathlib
import re
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace

from burnish.api.arguments import Path, strings
from burnish.api.output import write_whole
from burnish.build.cache import Cache
from burnish.build.cluster import run_on_cluster
from burnish.build.job import Prepared, prepare
from burnish.build.local import run_locally, usable_cores
from burnish.build.manifest import Recipe, read_manifest
from burnish.build.results import Built, Product, Status
from burnish.errors import InputError, Location
from burnish.folders import cache_folder

DEFAULT_MANIFEST = "burnish.toml"


def build_manifest(
    manifest: Path = DEFAULT_MANIFEST,
    *,
    only: Iterable[str] = (),
    jobs: int | None = None,
    cluster: str | None = None,
    progress: Callable[[str], None] | None = None,
) -> tuple[Built, ...]:
    """Optimize and prove each kernel of a manifest for each of its CPUs, and write those that are proved.

    `only` picks the kernels whose name, CPU or output holds one of these texts. `jobs` run at once, here or
    on the Dask scheduler at `cluster`. Raises InputError for a bad manifest, before any job starts; a job
    that fails is reported in its own result.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"the number of jobs must be at least 1, not {jobs}")
    path = pathlib.Path(manifest)
    recipes = _chosen(read_manifest(path / DEFAULT_MANIFEST if path.is_dir() else path), strings(only))
    with ThreadPoolExecutor(usable_cores()) as pool:
        prepared = list(pool.map(prepare, recipes))
    say = progress or (lambda message: None)
    build = _Build(prepared, say)
    waiting = build.take_cached()
    # The longest first, so that it does not run alone at the end.
    todo = sorted((same[0].job for same in waiting.values()), key=lambda job: -len(job.files[job.source]))
    if todo:
        runner = (
            run_locally(todo, jobs or usable_cores())
            if cluster is None
            else run_on_cluster(todo, jobs, cluster, say)
        )
        say(f"{len(todo)} of {len(prepared)} to build")
        with closing(runner):
            for job, product in runner:
                build.take_new(waiting[job.key], product)
    return tuple(build.results[recipe.output] for recipe in recipes)


def _chosen(recipes: Sequence[Recipe], only: Sequence[str]) -> Sequence[Recipe]:
    def matches(recipe: Recipe, text: str) -> bool:
        return text in recipe.title or text in str(recipe.output)

    for text in only:
        if not any(matches(recipe, text) for recipe in recipes):
            raise InputError(f"no kernel, CPU or output of the manifest has '{text}' in its name")
    return [recipe for recipe in recipes if not only or any(matches(recipe, text) for text in only)]


class _Build:
    def __init__(self, prepared: Sequence[Prepared], progress: Callable[[str], None]) -> None:
        self.results: dict[pathlib.Path, Built] = {}
        self._prepared = prepared
        self._progress = progress
        self._cache = Cache(cache_folder())

    def take_cached(self) -> dict[str, list[Prepared]]:
        """Gives the rest, by key."""
        waiting: dict[str, list[Prepared]] = {}
        for each in self._prepared:
            if (product := self._cache.find(each.job.key)) is None:
                waiting.setdefault(each.job.key, []).append(each)
            else:
                self._finish(each, product, cached=True)
        return waiting

    def take_new(self, same: Sequence[Prepared], product: Product) -> None:
        if product.status is Status.PROVED:
            try:
                self._cache.store(same[0].job.key, product)
            except InputError as error:
                product = replace(product, notes=(*product.notes, f"it was not cached: {error}"))
        for each in same:
            status = self._finish(each, product, cached=False).status
            self._progress(f"[{len(self.results)}/{len(self._prepared)}] {each.recipe.title}: {status}")

    def _finish(self, prepared: Prepared, product: Product, *, cached: bool) -> Built:
        recipe = prepared.recipe
        if product.status is Status.PROVED:
            try:
                _write_if_changed(recipe.output, product.content)
            except InputError as error:
                product = Product(Status.ERROR, str(error))
        built = self.results[recipe.output] = Built(
            name=recipe.name,
            cpu=recipe.cpu,
            output=str(recipe.output),
            status=product.status,
            message=self._with_local_paths(product.message, prepared, product),
            cached=cached,
            cycles_before=product.cycles_before,
            cycles_after=product.cycles_after,
            notes=tuple(self._with_local_paths(note, prepared, product) for note in product.notes),
        )
        return built

    def _with_local_paths(self, text: str, prepared: Prepared, product: Product) -> str:
        """A file that only the job had is put in the cache, so that the line can be looked up."""
        job = prepared.job
        passing = {job.tuned: product.content}
        if prepared.recipe.arguments is not None:
            passing[job.source] = job.files[job.source]

        def local(found: re.Match[str]) -> str:
            name = found[0]
            if name in passing:
                with suppress(InputError):
                    return str(self._cache.keep(f"{job.key[:12]}-{os.path.basename(name)}", passing[name]))
            return os.path.relpath(prepared.root / name)

        names = "|".join(map(re.escape, [*job.files, *passing]))
        return re.sub(rf"(?<![\w./-])(?:{names})(?=:)", local, text)


def _write_if_changed(path: pathlib.Path, content: bytes) -> None:
    """An output that is up to date keeps its time stamp, so that nothing is compiled again."""
    try:
        if path.is_file() and path.read_bytes() == content:
            return
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write the output: {error.strerror}", Location(str(path))) from None
    write_whole(str(path), content)
