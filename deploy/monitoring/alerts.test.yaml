# `promtool test rules deploy/monitoring/alerts.test.yaml`. In each case all is well for ten minutes, and then is not.
rule_files: [../helm/countersign/alerts.yaml]
tests:
  - name: CountersignAbsent
    interval: 1m
    input_series:
      - { series: "countersign_open_streams", values: 0+0x10 }
    alert_rule_test:
      - { alertname: CountersignAbsent, eval_time: 9m }
      - alertname: CountersignAbsent
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "No replica is being scraped." }
  - name: CountersignPostgresUnreachable
    interval: 1m
    input_series:
      - { series: 'countersign_dependency_up{name="postgres"}', values: 1+0x10 0+0x20 }
      - { series: 'countersign_dependency_up{name="redis"}', values: 0+0x10 0+0x20 }
    alert_rule_test:
      - { alertname: CountersignPostgresUnreachable, eval_time: 9m }
      - alertname: CountersignPostgresUnreachable
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical, name: postgres }
            exp_annotations: { summary: "A replica cannot reach Postgres, and refuses requests." }
  - name: CountersignRedisUnreachable
    interval: 1m
    input_series:
      - { series: 'countersign_dependency_up{name="redis"}', values: 1+0x10 0+0x20 }
    alert_rule_test:
      - { alertname: CountersignRedisUnreachable, eval_time: 9m }
      - alertname: CountersignRedisUnreachable
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, name: redis }
            exp_annotations: { summary: "A replica cannot reach Redis, and hears of changes only by polling." }
  - name: CountersignErrors
    interval: 1m
    input_series:
      - { series: 'countersign_http_requests_total{status="502"}', values: 0+60x31 }
      - { series: 'countersign_http_requests_total{status="200", route="/readyz"}', values: 0+6000x31 }
      - { series: 'countersign_http_requests_total{status="500"}', values: 0+0x10 60+60x20 }
    alert_rule_test:
      - { alertname: CountersignErrors, eval_time: 9m }
      - alertname: CountersignErrors
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "More than 2% of requests fail." }
  - name: CountersignCommandErrors
    interval: 1m
    input_series:
      - { series: 'countersign_commands_total{outcome="approval_required"}', values: 0+60x31 }
      - { series: 'countersign_commands_total{outcome="error"}', values: 0+0x10 60+60x20 }
    alert_rule_test:
      - { alertname: CountersignCommandErrors, eval_time: 9m }
      - alertname: CountersignCommandErrors
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "More than 2% of commands end in a fault of the gateway." }
  - name: CountersignOutcomeUnknown
    interval: 1m
    input_series:
      - { series: 'countersign_unknown_outcomes_total{kind="approved"}', values: 0+0x25 1+0x5 }
    alert_rule_test:
      - { alertname: CountersignOutcomeUnknown, eval_time: 9m }
      - alertname: CountersignOutcomeUnknown
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, kind: approved }
            exp_annotations: { summary: "A call was sent and its outcome was lost. Someone must look at the service." }
  - name: CountersignAccessLogDropping
    interval: 1m
    input_series:
      - { series: "countersign_access_log_dropped_total", values: 0+0x10 60+60x20 }
    alert_rule_test:
      - { alertname: CountersignAccessLogDropping, eval_time: 9m }
      - alertname: CountersignAccessLogDropping
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "Access records were lost." }
  - name: CountersignUpstreamsFailing
    interval: 1m
    input_series:
      - { series: 'countersign_upstream_requests_total{outcome="4xx"}', values: 0+6x31 }
      - { series: 'countersign_upstream_requests_total{outcome="no_answer"}', values: 0+0x10 60+60x20 }
    alert_rule_test:
      - { alertname: CountersignUpstreamsFailing, eval_time: 9m }
      - alertname: CountersignUpstreamsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Most outbound requests fail." }
  - name: CountersignTimestampsFailing
    interval: 1m
    input_series:
      - { series: 'countersign_timestamps_total{job="down", outcome="ok"}', values: 0+0x31 }
      - { series: 'countersign_timestamps_total{job="down", outcome="failed"}', values: 0+0x10 1+1x20 }
      - { series: 'countersign_timestamps_total{job="flaky", outcome="ok"}', values: 0+1x31 }
      - { series: 'countersign_timestamps_total{job="flaky", outcome="failed"}', values: 0+1x31 }
    alert_rule_test:
      - { alertname: CountersignTimestampsFailing, eval_time: 9m }
      - alertname: CountersignTimestampsFailing
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, job: down }
            exp_annotations: { summary: "The timestamp authority gives no timestamps." }
  - name: CountersignPoolExhausted
    interval: 1m
    input_series:
      - { series: "countersign_db_pool_waiters", values: 0+0x10 3+0x20 }
    alert_rule_test:
      - { alertname: CountersignPoolExhausted, eval_time: 9m }
      - alertname: CountersignPoolExhausted
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Requests keep waiting for a Postgres connection." }
  - name: CountersignJobsLate
    interval: 1m
    input_series:
      - { series: 'countersign_job_oldest_due_seconds{instance="a"}', values: 0+0x10 60+60x20 }
      - { series: 'countersign_job_oldest_due_seconds{instance="b"}', values: 0+0x10 60+60x20 }
    alert_rule_test:
      - { alertname: CountersignJobsLate, eval_time: 9m }
      - alertname: CountersignJobsLate
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "A job has been due for more than five minutes." }
  - name: CountersignEventLoopSlow
    interval: 1m
    input_series:
      - { series: 'nodejs_eventloop_lag_p99_seconds{job="ours"}', values: 0.01+0x10 0.5+0x20 }
      - { series: 'nodejs_eventloop_lag_p99_seconds{job="other"}', values: 1+0x10 1+0x20 }
      - { series: 'countersign_open_streams{job="ours"}', values: 0+0x10 0+0x20 }
    alert_rule_test:
      - { alertname: CountersignEventLoopSlow, eval_time: 9m }
      - alertname: CountersignEventLoopSlow
        eval_time: 30m
        exp_alerts:
          - exp_labels: { severity: warning, job: ours }
            exp_annotations: { summary: "A replica's event loop lags by more than 250 ms." }
