// Logs the lines of standard input with winston and winston-elasticsearch.
const { readFileSync } = require("node:fs");
const { createInterface } = require("node:readline");
const winston = require("winston");
const { ElasticsearchTransport } = require("winston-elasticsearch");

const transport = new ElasticsearchTransport({
  index: "my-index",
  pipeline: "my-pipeline",
  // Without this, it needs the role manage.
  ensureIndexTemplate: false,
  clientOpts: {
    node: "https://ingestd.example.org:9200",
    tls: { ca: readFileSync("/etc/ingestd/ca.pem") },
    auth: { username: "shipper", password: "change-me" },
  },
});
const logger = winston.createLogger({ transports: [transport] });
logger.on("error", (error) => console.error(error));
createInterface({ input: process.stdin }).on("line", (line) => logger.info(line));
