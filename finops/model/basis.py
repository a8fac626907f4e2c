"""What a month's figures rest on, kept at each close so that a correction can name its cause."""

import msgspec

from finops import __version__
from finops.engine import Engine, scan
from finops.model.adjustment_inputs import adjustment_inputs
from finops.model.books import RULES, Books
from finops.model.day_inputs import partitions_of
from finops.model.price_inputs import price_inputs
from finops.store.closed import BASES, ClosedMonth
from finops.store.inputs import SCHEMAS
from finops.store.snapshots import fingerprint


class _Input(msgspec.Struct, array_like=True):
    revision: str | None
    digest: str
    """Of the rows in any order, since fetching the same rows again gives a new revision."""


class Basis(msgspec.Struct):
    inputs: dict[str, _Input]
    others: dict[str, str]
    """A fingerprint for each other cause."""

    def cause_since(self, earlier: "Basis") -> str:
        digests = [{name: one.digest for name, one in basis.inputs.items()} for basis in (self, earlier)]
        causes = ["late data"] if digests[0] != digests[1] else []
        causes += [cause for cause, value in self.others.items() if earlier.others.get(cause) != value]
        # Most new versions change no figure, so one is named only for want of another cause.
        return ", ".join(cause for cause in causes if cause != "version") or "new version of finops"


def bases_at(closed: ClosedMonth) -> dict[str, Basis]:
    """Of that month and those before it, as that close booked them."""
    return msgspec.json.decode(closed.file(BASES).read_bytes(), type=dict[str, Basis])


def adjustments_of(books: Books, month: str) -> str:
    return fingerprint([adjustment_inputs(books.terms(month), day) for day in books.days.get(month, [])])


def basis_of(engine: Engine, books: Books, month: str, earlier: Basis | None = None) -> Basis:
    terms, days = books.terms(month), books.days.get(month, [])
    book, settings = terms.price_book, terms.settings
    inputs = {}
    for partition in (one for day in days for one in partitions_of(terms, books.data, day)):
        if stored := partition.stored():
            known, revision = earlier.inputs.get(partition.name) if earlier else None, stored.notes.get("revision")
            if known is None or known.revision != revision:
                digest = f"concat(count(*), '/', sum(hash({', '.join(SCHEMAS[partition.dataset].names)})))"
                known = _Input(revision, engine.value(f"select {digest} from {scan([partition.path])}"))
            inputs[partition.name] = known
    rates = [[book.known_rate(currency, day) for currency in sorted(book.hardware.exchange_rates)] for day in days]
    rules = settings.model_dump(mode="json", include=set(RULES), exclude={"teams": {"directory"}})
    others = {
        "price book": fingerprint([price_inputs(book, day) for day in days], rates),
        "adjustments": adjustments_of(books, month),
        "restatement": fingerprint(rules, settings.teams.only_listed and sorted(settings.teams.directory)),
        "settings": fingerprint(
            settings.depreciation, settings.energy, [one.ignore_nodes for one in settings.clusters]
        ),
        "version": __version__,
    }
    return Basis(inputs, others)
