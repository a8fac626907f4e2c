"""Builds large relations two at a time, as much of a large query runs on one core."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter

from finops.common.progress import counted
from finops.engine.catalog import RELATIONS, needed_for
from finops.engine.database import Engine


def build_in_pairs(
    engine: Engine, names: Collection[str], use: Callable[[Engine, str], None], kept: Collection[str]
) -> None:
    """Each of `names` is handed to `use` once it is built. Tables that are not `kept` go after their last reader."""
    missing = needed_for([*names, *kept], {name for name in RELATIONS if not engine.has(name)})
    reads = {name: RELATIONS[name].reads if name in missing else [] for name in [*names, *missing]}
    tables = {name: _tables([name, *read]).intersection(missing) for name, read in reads.items()}
    readers = Counter(table for used in (_tables(kept), *tables.values()) for table in used)

    def step(name: str) -> str:
        with engine.beside() as helper:
            helper.build(name)
            if name in names:
                use(helper, name)
        return name

    engine.create_macros(call for name in missing for call in RELATIONS[name].calls)
    order = TopologicalSorter({name: [one for one in read if one in missing] for name, read in reads.items()})
    for name in counted(_finished(order, step), "tables", len(reads)):
        readers.subtract(tables[name])
        for table in tables[name]:
            if not readers[table]:
                engine.drop(table)


def _finished(order: TopologicalSorter[str], step: Callable[[str], str]) -> Iterator[str]:
    order.prepare()
    running: set[Future[str]] = set()
    with ThreadPoolExecutor(2) as pool:
        while order.is_active():
            running |= {pool.submit(step, name) for name in order.get_ready()}
            finished, running = wait(running, return_when=FIRST_COMPLETED)
            for name in (future.result() for future in finished):
                order.done(name)
                yield name


def _tables(names: Iterable[str]) -> set[str]:
    """The tables among those relations, and behind the views among them."""
    known = [(name, RELATIONS[name]) for name in names if name in RELATIONS]
    return {table for name, one in known for table in (_tables(one.reads) if one.is_streamed else [name])}
