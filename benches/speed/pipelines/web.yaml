description: A site's access logs, treated as an integration treats them.
processors:
  - set: {field: ecs.version, value: 8.11.0}
  - set: {field: event.ingested, value: "{{{_ingest.timestamp}}}"}
  - rename: {field: message, target_field: event.original, ignore_missing: true, if: ctx.event?.original == null}
  - grok:
      field: event.original
      patterns:
        - >-
          (%{HOSTNAME:destination.domain}:%{POSINT:destination.port:long} )?%{IPORHOST:source.address} - (-|%{DATA:user.name})
          \[%{HTTPDATE:web.time}\] "%{DATA:web.request}" %{NUMBER:http.response.status_code:long}
          %{NUMBER:http.response.body.bytes:long} "(-|%{DATA:http.request.referrer})" "(-|%{DATA:user_agent.original})"
  - grok:
      field: web.request
      patterns: ["%{WORD:http.request.method} %{DATA:web.url} HTTP/%{NUMBER:http.version}", ""]
  - uri_parts: {field: web.url, ignore_failure: true}
  - urldecode: {field: url.path, ignore_missing: true}
  - registered_domain: {field: destination.domain, target_field: destination, ignore_missing: true}
  - convert: {field: source.address, target_field: source.ip, type: ip, ignore_failure: true}
  - date:
      field: web.time
      formats: ["dd/MMM/yyyy:H:m:s Z"]
      on_failure: [append: {field: error.message, value: "{{{_ingest.on_failure_message}}}"}]
  - user_agent: {field: user_agent.original, ignore_missing: true}
  - geoip: {field: source.ip, target_field: source.geo, ignore_missing: true}
  - set: {field: event.kind, value: event}
  - append: {field: event.category, value: web}
  - set: {field: event.outcome, value: success, if: "ctx.http?.response?.status_code != null && ctx.http.response.status_code < 400"}
  - set: {field: event.outcome, value: failure, if: "ctx.http?.response?.status_code != null && ctx.http.response.status_code >= 400"}
  - append: {field: related.ip, value: "{{{source.ip}}}", if: ctx.source?.ip != null}
  - append: {field: related.user, value: "{{{user.name}}}", if: ctx.user?.name != null}
  - remove: {field: web}
  - pipeline: {name: finish}
on_failure:
  - set: {field: event.kind, value: pipeline_error}
  - append: {field: error.message, value: "{{{_ingest.on_failure_processor_type}}}: {{{_ingest.on_failure_message}}}"}
