# Example rules for Prometheus, for a scrape job named throughline. docs/monitoring.md lists the metrics.
# Every replica reports the same figures from the graph, so those are taken with max.
groups:
  - name: throughline
    rules:
      - alert: ThroughlineDown
        expr: up{job="throughline"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped."

      - alert: ThroughlineNeo4jDown
        expr: throughline_engine_up{engine="neo4j"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot reach Neo4j, so nothing can be read or written."

      - alert: ThroughlineIndexDown
        expr: throughline_engine_up{engine!="neo4j"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Search runs without {{ $labels.engine }}. Run `throughline doctor`."

      - alert: ThroughlineServerErrors
        expr: >-
          sum(rate(throughline_requests_total{code=~"5..", route!="/readyz"}[5m]))
          / sum(rate(throughline_requests_total{route!~"/healthz|/readyz|/metrics"}[5m])) > 0.02
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests end in a server error."

      - alert: ThroughlineUnexpectedErrors
        expr: sum(increase(throughline_errors_total{code="INTERNAL"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "Requests met unexpected errors. The log has each, with its request id."

      - alert: ThroughlineSlowSearch
        expr: >-
          histogram_quantile(0.95, sum by (le) (rate(throughline_search_stage_seconds_bucket{stage="total"}[10m]))) > 2.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "One search in twenty takes over {{ $value | humanizeDuration }}."

      - alert: ThroughlineDegradedSearch
        expr: >-
          sum by (part) (rate(throughline_search_degraded_total[10m]))
          / scalar(sum(rate(throughline_searches_total[10m]))) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of searches run without {{ $labels.part }}."

      - alert: ThroughlineIndexBehind
        expr: >-
          max by (index) (min_over_time(throughline_index_backlog_chunks[30m])) > 0
          and max by (index) (throughline_index_backlog_chunks)
          >= max by (index) (throughline_index_backlog_chunks offset 30m)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The backlog of the {{ $labels.index }} index has not shrunk in half an hour."

      - alert: ThroughlineReviewQueueLong
        expr: sum(max by (kind) (throughline_review_items)) > 200
        for: 1d
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} review items wait for a person."

      - alert: ThroughlineBeliefChurn
        expr: max(throughline_belief_churn_ratio) > 0.05
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "In one workspace, {{ $value | humanizePercentage }} of the active beliefs changed this week."

      - alert: ThroughlineUnattendedSupersession
        expr: max(throughline_beliefs_unattended) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} beliefs were superseded with no person's decision. Query beliefHealth."

      - alert: ThroughlineDeadLetters
        expr: max(throughline_dead_letters) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} webhook events kept failing. Run `throughline dead-letters`."

      - alert: ThroughlineSyncFailing
        expr: max by (kind) (throughline_sync_failures) >= 3
        labels: {severity: warning}
        annotations:
          summary: "A {{ $labels.kind }} source has failed {{ $value }} times in a row. Run `throughline status`."
