// Logs the lines of standard input with pino and pino-elasticsearch.
const { readFileSync } = require("node:fs");
const { createInterface } = require("node:readline");
const { Client } = require("@elastic/elasticsearch");
const pino = require("pino");
const pinoElasticsearch = require("pino-elasticsearch");

// By default the stream stops for good once a batch has failed four times, and no option changes that.
class RetryingClient extends Client {
  constructor(options) {
    super({ ...options, maxRetries: 1000 });
  }
}

const options = {
  node: "https://ingestd.example.org:9200",
  tls: { ca: readFileSync("/etc/ingestd/ca.pem") },
  auth: { username: "shipper", password: "change-me" },
  index: "my-index",
  flushBytes: 100_000,
};
const stream = pinoElasticsearch(options, { Client: RetryingClient });
stream.on("insertError", console.error);
const logger = pino(stream);
createInterface({ input: process.stdin })
  .on("line", (line) => logger.info(line))
  .on("close", () => stream.end());
