description: The end of the other three.
processors:
  - script:
      description: Empty values are left out.
      source: |
        boolean isVoid(Object it) {
          if (it == null || it == '' || it == '-') {
            return true;
          } else if (it instanceof Map) {
            ((Map) it).values().removeIf(inner -> isVoid(inner));
            return ((Map) it).size() == 0;
          } else if (it instanceof List) {
            ((List) it).removeIf(inner -> isVoid(inner));
            return ((List) it).length == 0;
          }
          return false;
        }
        isVoid(ctx);
  - remove:
      field: event.original
      if: ctx.tags == null || !(ctx.tags.contains('keep_original'))
      ignore_missing: true
      ignore_failure: true
