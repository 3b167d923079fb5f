"""What the tests are given."""

import os
import uuid
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import fleet
import pytest
from destinations import Endpoint, Proxy
from programs import Lab, fetch


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    if fleet.ROWS:
        terminalreporter.write_line("\n".join(fleet.table()))


@pytest.fixture
def lab(tmp_path: Path) -> Iterator[Lab]:
    with ExitStack() as stack:
        yield Lab(tmp_path, stack)
    for log in sorted(tmp_path.glob("*.log")):
        print(f"--- {log.name}\n{log.read_text()[-1500:]}")


@pytest.fixture
def cluster() -> str:
    return os.environ.get("OPENSEARCH_URL") or pytest.skip("OPENSEARCH_URL is not set")


@pytest.fixture
def index(cluster: str) -> Iterator[str]:
    """A new name. The indices and pipelines whose names start with it are deleted afterwards."""
    name = f"shippers-{uuid.uuid4().hex}"
    fetch("PUT", f"{cluster}/_ingest/pipeline/{name}", {"processors": []})
    yield name
    fetch("DELETE", f"{cluster}/{name}*")
    fetch("DELETE", f"{cluster}/_ingest/pipeline/{name}*")


@pytest.fixture
def proxy(cluster: str) -> Iterator[Proxy]:
    with Proxy(cluster) as proxy:
        yield proxy
        proxy.shutdown()


@pytest.fixture
def endpoint() -> Iterator[Endpoint]:
    with Endpoint() as endpoint:
        yield endpoint
        endpoint.shutdown()
