"""Sends the lines of standard input with the elasticsearch client, version 8 or 9."""

import sys

from elasticsearch import Elasticsearch, helpers

client = Elasticsearch(
    "https://ingestd.example.org:9200",
    ca_certs="/etc/ingestd/ca.pem",
    basic_auth=("shipper", "change-me"),
    http_compress=True,
    # Longer than ingestd makes a sender wait, or a batch is sent twice.
    request_timeout=120,
    max_retries=100,
)
documents = ({"message": line.rstrip("\r\n")} for line in sys.stdin)
# With raise_on_error, one document that fails would keep all later batches from being sent.
_, failed = helpers.bulk(client, documents, index="my-index", pipeline="my-pipeline", raise_on_error=False)
print(failed, file=sys.stderr)
