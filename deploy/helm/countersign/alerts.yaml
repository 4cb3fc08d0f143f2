# A Prometheus rule file. It is here because a chart can read only its own folder, and it works without the chart.
groups:
  - name: countersign
    rules:
      - alert: CountersignAbsent
        expr: absent(countersign_open_streams)
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No replica is being scraped.
      - alert: CountersignPostgresUnreachable
        expr: countersign_dependency_up{name="postgres"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: A replica cannot reach Postgres, and refuses requests.
      - alert: CountersignRedisUnreachable
        expr: countersign_dependency_up{name="redis"} == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A replica cannot reach Redis, and hears of changes only by polling.
      - alert: CountersignErrors
        # 502 is the fault of a tenant's own service.
        expr: >-
          sum by (namespace, job) (rate(countersign_http_requests_total{status=~"5..", status!="502"}[5m]))
          / sum by (namespace, job) (rate(countersign_http_requests_total{route!~"/healthz|/readyz"}[5m])) > 0.02
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than 2% of requests fail.
      - alert: CountersignCommandErrors
        # MCP reports a command's fault inside an answer with status 200.
        expr: >-
          sum by (namespace, job) (rate(countersign_commands_total{outcome="error"}[5m]))
          / sum by (namespace, job) (rate(countersign_commands_total[5m])) > 0.02
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: More than 2% of commands end in a fault of the gateway.
      - alert: CountersignOutcomeUnknown
        expr: sum by (namespace, job, kind) (increase(countersign_unknown_outcomes_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A call was sent and its outcome was lost. Someone must look at the service.
      - alert: CountersignAccessLogDropping
        expr: increase(countersign_access_log_dropped_total[15m]) > 0
        labels: { severity: critical }
        annotations:
          summary: Access records were lost.
      - alert: CountersignUpstreamsFailing
        expr: >-
          sum by (namespace, job) (rate(countersign_upstream_requests_total{outcome=~"5xx|no_answer|cut_off"}[5m]))
          / sum by (namespace, job) (rate(countersign_upstream_requests_total[5m])) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Most outbound requests fail.
      - alert: CountersignTimestampsFailing
        expr: >-
          sum by (namespace, job) (increase(countersign_timestamps_total{outcome="failed"}[10m])) > 0
          unless sum by (namespace, job) (increase(countersign_timestamps_total{outcome="ok"}[10m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The timestamp authority gives no timestamps.
      - alert: CountersignPoolExhausted
        expr: countersign_db_pool_waiters > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Requests keep waiting for a Postgres connection.
      - alert: CountersignJobsLate
        expr: max by (namespace, job) (countersign_job_oldest_due_seconds) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A job has been due for more than five minutes.
      - alert: CountersignEventLoopSlow
        # Other Node programs have the first metric too.
        expr: nodejs_eventloop_lag_p99_seconds > 0.25 and on (job, instance) countersign_open_streams
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A replica's event loop lags by more than 250 ms.
