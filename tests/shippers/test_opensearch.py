"""A real OpenSearch gives the results in tests/opensearch.yaml, which `cargo test` holds ingestd to."""

import json
from pathlib import Path

import yaml
from programs import fetch

CASES = yaml.safe_load((Path(__file__).parents[1] / "opensearch.yaml").read_text())


def test_the_cases_are_what_opensearch_does(cluster, index):
    def renamed(value):
        return json.loads(json.dumps(value).replace("opensearch-case", index))

    def stored(case):
        fetch("PUT", f"{cluster}/_ingest/pipeline/{index}-callee", {"processors": case.get("callee", [])})
        fetch("PUT", f"{cluster}/_ingest/pipeline/{index}", {"processors": case["steps"]})
        if isinstance(case["expected"], str):
            # Of what is left to the cluster, only that it accepts the pipeline is checked.
            return case["expected"]
        made = json.loads(fetch("POST", f"{cluster}/{index}/_doc?pipeline={index}", case.get("input", {})))
        return json.loads(fetch("GET", f"{cluster}/{index}/_source/{made['_id']}"))

    fetch("PUT", f"{cluster}/{index}", {"settings": {"number_of_replicas": 0}, "mappings": {"enabled": False}})
    cases = renamed(CASES)
    assert {case["name"]: stored(case) for case in cases} == {case["name"]: case["expected"] for case in cases}
