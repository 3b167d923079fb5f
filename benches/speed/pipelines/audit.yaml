description: A cloud service's audit events, which come as JSON in a text.
processors:
  - rename: {field: message, target_field: event.original}
  - json: {field: event.original, target_field: json}
  - drop: {if: ctx.json?.eventName == 'HealthCheck'}
  - fingerprint: {fields: [json.eventId, json.eventTime], target_field: _id, ignore_missing: true}
  - date: {field: json.eventTime, formats: [ISO8601]}
  - date: {field: json.receivedAt, target_field: event.created, formats: [UNIX_MS, UNIX], if: ctx.json.receivedAt != null}
  - script:
      description: Keys are written in snake case.
      source: |
        String snake(String name) {
          StringBuilder out = new StringBuilder();
          for (int at = 0; at < name.length(); at++) {
            char letter = name.charAt(at);
            if (Character.isUpperCase(letter) && at > 0) { out.append('_'); }
            out.append(Character.toLowerCase(letter));
          }
          return out.toString();
        }
        def renamed(def it) {
          if (it instanceof List) {
            def items = [];
            for (def item : it) { items.add(renamed(item)); }
            return items;
          }
          if (!(it instanceof Map)) { return it; }
          Map members = new HashMap();
          for (def entry : it.entrySet()) { members.put(snake(entry.getKey()), renamed(entry.getValue())); }
          return members;
        }
        ctx.audit = renamed(ctx.json);
  - dot_expander: {field: "*", path: audit.labels, ignore_failure: true}
  - rename: {field: audit.event_id, target_field: event.id, ignore_missing: true}
  - rename: {field: audit.event_name, target_field: event.action, ignore_missing: true}
  - rename: {field: audit.actor.user_name, target_field: user.email, ignore_missing: true}
  - rename: {field: audit.actor.role_name, target_field: user.roles, ignore_missing: true}
  - rename: {field: audit.actor.group.display_name, target_field: group.name, ignore_missing: true}
  - rename: {field: audit.client.user_agent, target_field: user_agent.original, ignore_missing: true}
  - rename: {field: audit.error_code, target_field: error.code, ignore_missing: true}
  - rename: {field: audit.proxy.address, target_field: client.nat.ip, ignore_failure: true}
  - convert: {field: audit.actor.account_id, target_field: cloud.account.id, type: string, ignore_missing: true}
  - convert: {field: audit.read_only, type: boolean, ignore_missing: true}
  - grok: {field: audit.client.address, patterns: ["^%{IP:source.ip}$", "^%{GREEDYDATA:source.domain}$"]}
  - dissect: {field: user.email, pattern: "%{user.name}@%{user.domain}", if: "ctx.user?.email != null && ctx.user.email.contains('@')"}
  - foreach:
      field: audit.targets
      if: ctx.audit?.targets instanceof List
      processor: {append: {field: related.entity, value: "{{{_ingest._value.resource_id}}}", allow_duplicates: false}}
  - foreach:
      field: audit.targets
      ignore_missing: true
      processor: {rename: {field: _ingest._value.resource_type, target_field: _ingest._value.type, ignore_missing: true}}
  - script:
      source: |
        String action = ctx.event.action.toLowerCase();
        ctx.event.type = new ArrayList();
        if (action.startsWith('create') || action.endsWith('upload')) { ctx.event.type.add('creation'); }
        if (action =~ /^(delete|revoke)/) { ctx.event.type.add('deletion'); }
        if (ctx.event.type.isEmpty()) { ctx.event.type.add('info'); }
        ctx.event.outcome = ctx.containsKey('error') ? 'failure' : 'success';
        def parts = ctx.audit.request_path.splitOnToken('/');
        ctx.message = ctx.user.name + ' called ' + action + ' on ' + parts[parts.length - 1];
        ctx.audit.target_types = ctx.audit.targets.stream().map(it -> it.type).distinct().collect(Collectors.toList());
  - user_agent: {field: user_agent.original, ignore_missing: true}
  - geoip: {field: source.ip, target_field: source.geo, ignore_missing: true}
  - append: {field: related.user, value: ["{{{user.name}}}", "{{{user.email}}}"], allow_duplicates: false}
  - remove: {field: [json, audit.event_time, audit.received_at, audit.client], ignore_missing: true}
  - pipeline: {name: finish}
on_failure:
  - append: {field: error.message, value: "{{{_ingest.on_failure_message}}}"}
