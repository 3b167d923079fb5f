"""Gives every shipper numbered lines, and counts what becomes of them."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import astuple, dataclass, fields
from typing import Any

from programs import Ingestd, Lab
from shippers import Shippers

TEXT = 'a "quoted" C:\\path, é and 😀'
# One line in so many is odd. A scenario makes trouble only for those, so that batches mix them with healthy ones.
ODD_ONE_IN = 50
LINE = re.compile(r"line:[a-z0-9-]+:\d+")
PIPELINE = [
    *(
        {"rename": {"field": name, "target_field": "message", "ignore_missing": True}}
        for name in ("MESSAGE", "msg", "body.text")
    ),
    {"dissect": {"field": "message", "pattern": "%{line} %{kind} %{text}"}},
    {"remove_by_pattern": {"exclude_field_pattern": ["line", "kind", "text"]}},
]


@dataclass
class Row:
    client: str
    scenario: str
    lines_in: int
    documents: int
    letters: int
    lost: int
    twice: int


ROWS: list[Row] = []


def table() -> list[str]:
    """Every row so far, under a heading."""
    rows = [tuple(field.name.replace("_", " ") for field in fields(Row)), *map(astuple, ROWS)]
    width = max(len(row[1]) for row in rows)
    return [
        f"{client:<10} {scenario:<{width}}" + "".join(f"{n:>10}" for n in counts) for client, scenario, *counts in rows
    ]


@dataclass
class Outcome:
    """How often each line is a document, and how often a dead letter."""

    documents: Counter[str]
    letters: Counter[str]


class Fleet:
    """One of each shipper, and the lines that they have been given."""

    def __init__(
        self,
        lab: Lab,
        servers: Sequence[Ingestd],
        index: str,
        read: Callable[[], list[dict[str, Any]]],
        rounds: int = 1,
    ) -> None:
        """The shippers send to one server, or through HAProxy to two. `read` gives the documents that have arrived."""
        self.lab, self.servers, self.read = lab, servers, read
        self.shippers = Shippers(lab, lab.haproxy(*servers) if len(servers) > 1 else servers[0].port, index, rounds)
        self.senders = self.shippers.start_all()
        self.sent: Counter[str] = Counter()
        self.odd: Counter[str] = Counter()

    def send_round(self, lines_each: int = 1000) -> None:
        for client, send in self.senders.items():
            names = [f"line:{client}:{len(self.sent) + number}" for number in range(lines_each)]
            self.sent.update(names)
            self.odd.update(names[ODD_ONE_IN // 2 :: ODD_ONE_IN])
            send([f"{name} {'odd' if name in self.odd else 'plain'} {TEXT}" for name in names])

    def outcome(self) -> Outcome:
        documents = self.read()
        assert {document["text"] for document in documents} <= {TEXT}
        letters = (
            LINE.findall(json.dumps(letter["source"]))[0] for server in self.servers for letter in server.letters()
        )
        return Outcome(Counter(document["line"] for document in documents), Counter(letters))

    def settle(self, scenario: str | None = None) -> Outcome:
        """Waits until the clients have ended and no line is missing. A `scenario` gets rows in the table, even if not."""

        def is_done() -> bool:
            if not self.shippers.have_finished():
                return False
            now = self.outcome()
            return not self.sent - now.documents - now.letters

        try:
            self.lab.eventually("every line", is_done)
        finally:
            outcome = self.outcome()
            if scenario:
                ROWS.extend(self.row(client, scenario, outcome) for client in self.senders)
        return outcome

    def row(self, client: str, scenario: str, outcome: Outcome) -> Row:
        lines = [line for line in self.sent if line.split(":")[1] == client]
        documents, letters = ([counts[line] for line in lines] for counts in (outcome.documents, outcome.letters))
        copies = [sum(pair) for pair in zip(documents, letters, strict=True)]
        return Row(
            client, scenario, len(lines), sum(documents), sum(letters), copies.count(0), sum(n > 1 for n in copies)
        )
