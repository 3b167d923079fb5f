description: A firewall's syslog, with a format for each kind of message.
processors:
  - rename: {field: message, target_field: event.original}
  - grok:
      field: event.original
      patterns:
        - "^(?:<%{NONNEGINT:log.syslog.priority:long}>)?(?:%{TIMESTAMP_ISO8601:fw.time}|%{SYSLOGTIMESTAMP:fw.time}) %{SYSLOGHOST:observer.name} %{WORD:fw.kind}-%{INT:event.severity:int}: %{GREEDYDATA:message}"
  - date: {field: fw.time, formats: [ISO8601, "MMM  d HH:mm:ss", "MMM dd HH:mm:ss"], timezone: Europe/Berlin}
  - csv:
      if: ctx.fw.kind == 'FLOW'
      field: message
      target_fields: [fw.start, source.ip, source.port, destination.ip, destination.port, network.transport, event.action,
        rule.name, source.bytes, destination.bytes, fw.seconds, source.nat.ip, fw.from_zone, fw.to_zone, fw.flags, source.mac]
  - kv:
      if: ctx.fw.kind == 'THREAT'
      field: message
      field_split: ' (?=[a-z_]+=)'
      value_split: "="
      trim_value: '"'
      target_field: fw.threat
  - dissect:
      if: "['DENY', 'DROP'].contains(ctx.fw.kind)"
      field: message
      pattern: "%{event.action} %{network.transport} from %{fw.from_zone}:%{source.ip}/%{source.port} to %{fw.to_zone}:%{destination.ip}/%{destination.port} by %{rule.name}"
  - grok:
      if: ctx.fw.kind == 'LOGIN'
      field: message
      patterns:
        - "^Key of %{USERNAME:user.name} refused"
        - "^User %{USERNAME:user.name}(?:@%{HOSTNAME:user.domain})? %{WORD:event.action} from %{IP:source.ip}"
  - dissect: {if: ctx.fw.kind == 'LINK', field: message, pattern: "%{fw.port} is %{event.action}"}
  - dissect: {if: ctx.fw.kind == 'LEASE', field: message, pattern: "%{source.ip} for %{source.mac}"}
  - dissect: {if: ctx.fw.kind == 'TUNNEL', field: message, pattern: "%{event.action} with %{destination.ip}"}
  - rename: {field: fw.threat.src, target_field: source.ip, ignore_missing: true}
  - rename: {field: fw.threat.dst, target_field: destination.ip, ignore_missing: true}
  - rename: {field: fw.threat.proto, target_field: network.transport, ignore_missing: true}
  - rename: {field: fw.threat.act, target_field: event.action, ignore_missing: true}
  - rename: {field: fw.threat.file, target_field: file.path, ignore_missing: true}
  - rename: {field: fw.threat.sender, target_field: email.from.address, ignore_missing: true}
  - rename: {field: fw.threat.subject, target_field: email.subject, ignore_missing: true}
  - rename: {field: fw.from_zone, target_field: observer.ingress.zone, ignore_missing: true}
  - rename: {field: fw.to_zone, target_field: observer.egress.zone, ignore_missing: true}
  - convert: {field: source.port, type: long, ignore_missing: true}
  - convert: {field: destination.port, type: long, ignore_missing: true}
  - convert: {field: source.bytes, type: long, ignore_missing: true}
  - convert: {field: destination.bytes, type: long, ignore_missing: true}
  - convert: {field: fw.seconds, type: double, ignore_missing: true}
  - convert: {field: source.nat.ip, type: ip, ignore_missing: true, on_failure: [remove: {field: source.nat.ip}]}
  - date: {if: "ctx.fw?.start != null && ctx.fw.start != ''", field: fw.start, target_field: event.start, formats: ["yyyy/MM/dd HH:mm:ss"]}
  - lowercase: {field: network.transport, ignore_missing: true}
  - lowercase: {field: event.action, ignore_missing: true}
  - gsub: {field: source.mac, pattern: "[:.]", replacement: "-", ignore_missing: true}
  - uppercase: {field: source.mac, ignore_missing: true}
  - split: {field: fw.flags, separator: '\|', ignore_missing: true}
  - trim: {field: rule.name, ignore_missing: true}
  - script:
      if: ctx.source?.bytes != null && ctx.destination?.bytes != null
      source: |
        ctx.network.bytes = ctx.source.bytes + ctx.destination.bytes;
        ctx.event.duration = (long) (ctx.fw.seconds * 1000000000L);
        ctx.event.end = ZonedDateTime.parse(ctx.event.start).plusNanos(ctx.event.duration);
  - script:
      params:
        allow: {category: [network], type: [connection, allowed], outcome: success}
        deny: {category: [network], type: [connection, denied], outcome: failure}
        block: {category: [intrusion_detection], type: [denied], outcome: failure}
        connected: {category: [authentication], type: [start], outcome: success}
      source: |
        def known = params.get(ctx.event?.action);
        if (known == null) { return; }
        new HashMap(known).forEach((key, value) -> ctx.event[key] = value);
  - set: {field: log.level, value: critical, if: ctx.event.severity <= 2}
  - set: {field: log.level, value: error, if: ctx.event.severity == 3}
  - set: {field: log.level, value: warning, if: ctx.event.severity == 4}
  - set: {field: log.level, value: informational, if: ctx.event.severity > 4}
  - set: {field: source.address, copy_from: source.ip, ignore_empty_value: true}
  - set: {field: destination.address, value: "{{destination.ip}}", ignore_empty_value: true}
  - set: {field: observer.type, value: firewall, override: false}
  - network_direction: {internal_networks: [private], ignore_missing: true}
  - community_id: {ignore_missing: true, ignore_failure: true}
  - geoip: {field: source.ip, target_field: source.geo, ignore_missing: true}
  - geoip: {field: destination.ip, target_field: destination.geo, ignore_missing: true}
  - append: {field: related.ip, value: "{{{source.ip}}}", allow_duplicates: false, if: ctx.source?.ip != null}
  - append: {field: related.ip, value: "{{{destination.ip}}}", allow_duplicates: false, if: ctx.destination?.ip != null}
  - remove: {field: [message, fw.time, fw.start, fw.seconds, fw.serial], ignore_missing: true}
  - pipeline: {name: finish}
on_failure:
  - append: {field: error.message, value: "{{{_ingest.on_failure_message}}}"}
