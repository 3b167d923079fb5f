exporters:
  elasticsearch:
    endpoint: https://ingestd.example.org:9200
    tls: {ca_file: /etc/ingestd/ca.pem}
    user: shipper
    password: change-me
    logs_index: my-index
    pipeline: my-pipeline
    # This covers a batch with all of its retries, so it is the longest outage that loses nothing.
    timeout: 1h
    retry: {max_retries: 1000, max_interval: 5s}
