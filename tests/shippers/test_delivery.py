"""Real shippers send over TLS and with a password. Every line becomes one document or one dead letter."""

import json
import signal
import time
from collections import Counter

from fleet import PIPELINE, Fleet, Outcome
from programs import fetch, json_lines

# Trouble that lasts is waited out for each batch, so those scenarios have a short deadline and few lines.
DEADLINE_SECONDS = 5
SHORT_DEADLINE = ["--output-deadline", f"{DEADLINE_SECONDS}s"]
FEW = 200


def alone(lab, name, *flags):
    (lab.folder / "pipelines").mkdir(exist_ok=True)
    lab.write("pipelines/events.json", json.dumps(PIPELINE))
    # pino cannot name a pipeline.
    rules = json.dumps([{"pattern": "events", "default_pipeline": "events"}])
    return lab.ingestd(name, "--pipelines", "pipelines", "--index-pipelines", rules, *flags)


def in_files(lab):
    return lambda: json_lines(lab.folder.glob("*.out"))


def prepare(cluster, index, *for_odd_lines):
    """Stores the pipeline, and makes `index` and a second index. Returns the way to read the documents of both."""
    odd_steps = [{"set": {"if": "ctx.kind == 'odd'", **options}} for options in for_odd_lines]
    fetch("PUT", f"{cluster}/_ingest/pipeline/{index}", {"processors": PIPELINE + odd_steps})
    settings = {"number_of_replicas": 0, "max_result_window": 100_000, "default_pipeline": index}
    mappings = {"dynamic": "strict", "properties": {name: {"type": "keyword"} for name in ("line", "kind", "text")}}
    for name in (index, f"{index}-second"):
        fetch("PUT", f"{cluster}/{name}", {"settings": settings, "mappings": mappings})

    def read():
        fetch("POST", f"{cluster}/{index}*/_refresh")
        found = json.loads(fetch("GET", f"{cluster}/{index}*/_search?size=100000&filter_path=hits.hits._source"))
        return [hit["_source"] for hit in found["hits"]["hits"]] if found else []

    return read


def expect_each_line_once(fleet, scenario):
    assert fleet.settle(scenario) == Outcome(fleet.sent, Counter())


def expect_odd_letters_until(cure, fleet, scenario):
    fleet.send_round(FEW)
    assert fleet.settle(scenario) == Outcome(fleet.sent - fleet.odd, fleet.odd)
    cure()
    fleet.servers[0].replay()
    expect_each_line_once(fleet, f"{scenario}, replayed")


def cross_an_outage(fleet, destination, seconds, scenario):
    fleet.send_round(FEW)
    fleet.settle()
    destination.down = True
    fleet.send_round(FEW)
    fleet.lab.eventually("attempts to fail", lambda: destination.refused >= 9)
    time.sleep(seconds)
    destination.down = False
    expect_each_line_once(fleet, scenario)


def lose_a_replica(fleet, scenario):
    fleet.send_round(FEW)
    fleet.settle()
    delivered = 'documents_total{outcome="delivered"}'
    total = len(fleet.sent)
    fleet.lab.eventually("the answers", lambda: sum(replica.metric(delivered) for replica in fleet.servers) == total)
    victim = max(fleet.servers, key=lambda replica: replica.metric(delivered)).process
    # Frozen first, so that it is sure to die with requests in flight.
    victim.send_signal(signal.SIGSTOP)
    fleet.send_round(FEW)
    time.sleep(2)
    victim.kill()
    expect_each_line_once(fleet, scenario)


def test_alone(lab):
    fleet = Fleet(lab, [alone(lab, "ingestd", "--output", "file:a.out")], "events", in_files(lab))
    fleet.send_round(3000)
    expect_each_line_once(fleet, "alone, healthy")


def test_alone_with_lines_that_the_output_refuses(lab, endpoint):
    endpoint.refused_kind = "odd"
    fleet = Fleet(lab, [alone(lab, "ingestd", "--output", endpoint.url)], "events", endpoint.documents.copy)
    expect_odd_letters_until(lambda: setattr(endpoint, "refused_kind", None), fleet, "alone, refused lines")


def test_alone_across_an_outage(lab, endpoint):
    server = alone(lab, "ingestd", "--output", endpoint.url, *SHORT_DEADLINE)
    fleet = Fleet(lab, [server], "events", endpoint.documents.copy, rounds=2)
    cross_an_outage(fleet, endpoint, 2.5 * DEADLINE_SECONDS, "alone, long outage")


def test_alone_when_one_of_two_replicas_is_killed(lab):
    replicas = [alone(lab, name, "--output", f"file:{name}.out") for name in "ab"]
    lose_a_replica(Fleet(lab, replicas, "events", in_files(lab), rounds=2), "alone, replica killed")


def test_gateway(lab, cluster, index):
    read = prepare(cluster, index)
    fleet = Fleet(lab, [lab.ingestd("ingestd", "--upstream", cluster)], index, read)
    fleet.send_round(3000)
    expect_each_line_once(fleet, "gateway, healthy")


def test_gateway_with_a_mapping_error(lab, cluster, index):
    read = prepare(cluster, index, {"field": "unmapped", "value": 1})
    fleet = Fleet(lab, [lab.ingestd("ingestd", "--upstream", cluster)], index, read)
    mapping = {"properties": {"unmapped": {"type": "long"}}}
    expect_odd_letters_until(
        lambda: fetch("PUT", f"{cluster}/{index}/_mapping", mapping), fleet, "gateway, mapping error"
    )


def test_gateway_with_a_blocked_index(lab, cluster, index):
    def block(is_blocked):
        fetch("PUT", f"{cluster}/{index}-second/_settings", {"index.blocks.read_only_allow_delete": is_blocked})

    read = prepare(cluster, index, {"field": "_index", "value": f"{index}-second"})
    block(True)
    fleet = Fleet(lab, [lab.ingestd("ingestd", "--upstream", cluster, *SHORT_DEADLINE)], index, read)
    expect_odd_letters_until(lambda: block(False), fleet, "gateway, blocked index")


def test_gateway_across_a_short_outage(lab, cluster, index, proxy):
    read = prepare(cluster, index)
    fleet = Fleet(lab, [lab.ingestd("ingestd", "--upstream", proxy.url)], index, read, rounds=2)
    cross_an_outage(fleet, proxy, 3, "gateway, short outage")


def test_gateway_across_an_outage_that_outlasts_the_deadline(lab, cluster, index, proxy):
    read = prepare(cluster, index)
    fleet = Fleet(lab, [lab.ingestd("ingestd", "--upstream", proxy.url, *SHORT_DEADLINE)], index, read, rounds=2)
    cross_an_outage(fleet, proxy, 2.5 * DEADLINE_SECONDS, "gateway, long outage")


def test_gateway_when_one_of_two_replicas_is_killed(lab, cluster, index):
    read = prepare(cluster, index)
    replicas = [lab.ingestd(name, "--upstream", cluster) for name in "ab"]
    lose_a_replica(Fleet(lab, replicas, index, read, rounds=2), "gateway, replica killed")
