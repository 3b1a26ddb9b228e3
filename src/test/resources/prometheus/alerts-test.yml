# For promtool test rules. Each alert must fire for the table "ill", and not for the table "well".
rule_files: [../../../../examples/prometheus/alerts.yml]
evaluation_interval: 10m
tests:
  - interval: 10m
    input_series:
      - {series: 'restate_command_end_timestamp_seconds{command="load",table="ill"}', values: "0x18"}
      - {series: 'restate_command_end_timestamp_seconds{command="compact",table="ill"}', values: "0+600x18"}
      - {series: 'restate_command_end_timestamp_seconds{command="load",table="well"}', values: "0+600x18"}
      - {series: 'restate_command_end_timestamp_seconds{command="compact",table="well"}', values: "0x18"}
    alert_rule_test:
      - alertname: RestateNotRunning
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, command: load, severity: critical}
            exp_annotations:
              summary: "No load has ended for ill in two hours."
              description: "Check the scheduler, the configuration, and whether a run hangs while it holds the lock."
  - interval: 10m
    input_series:
      - {series: 'restate_command_end_timestamp_seconds{command="load",table="ill"}', values: "0x2"}
    alert_rule_test:
      - alertname: RestateNoMetrics
        eval_time: 3h
        exp_alerts:
          - exp_labels: {command: load, severity: critical}
            exp_annotations:
              summary: "No load of any table reports metrics."
              description: "Check metrics.prometheus, and the node exporter's textfile folder."
  - interval: 10m
    input_series:
      - {series: 'restate_command_exit_code{command="load",table="ill"}', values: "4x18"}
      - {series: 'restate_run_exit_code{table="ill"}', values: "4x16 0 4"}
      - {series: 'restate_command_exit_code{command="load",table="well"}', values: "3x18"}
      - {series: 'restate_command_exit_code{command="reprocess",table="well"}', values: "2x18"}
    alert_rule_test:
      - alertname: RestateRunsFail
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, command: load, severity: critical}
            exp_annotations:
              summary: "restate load fails for ill."
              description: "See the run's log, and: restate doctor"
  - interval: 10m
    input_series:
      - {series: 'restate_command_exit_code{command="expire",table="ill"}', values: "4x18"}
      - {series: 'restate_command_exit_code{command="load",table="ill"}', values: "0x18"}
      - {series: 'restate_command_exit_code{command="expire",table="well"}', values: "2x18"}
    alert_rule_test:
      - alertname: RestateUpkeepFails
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, command: expire, severity: warning}
            exp_annotations:
              summary: "The last restate expire failed for ill."
              description: "See its log, and run it again."
  - interval: 10m
    input_series:
      - {series: 'restate_refused_periods{table="ill"}', values: "1x18"}
      - {series: 'restate_refused_files{table="ill"}', values: "0x18"}
      - {series: 'restate_command_exit_code{command="load",table="ill"}', values: "3 0x17"}
      - {series: 'restate_refused_periods{table="well"}', values: "1 0x17"}
    alert_rule_test:
      - alertname: RestateInputRefused
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, severity: warning}
            exp_annotations:
              summary: "restate refuses files of ill."
              description: "Readers of their hours are waiting. See: restate status"
  - interval: 10m
    input_series:
      - {series: 'restate_refused_files{table="ill"}', values: "1x18"}
      - {series: 'restate_command_exit_code{command="load",table="ill"}', values: "3x18"}
    alert_rule_test:
      - alertname: RestateInputRefused
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, severity: warning}
            exp_annotations:
              summary: "restate refuses files of ill."
              description: "Readers of their hours are waiting. See: restate status"
  - interval: 10m
    input_series:
      - {series: 'restate_refused_periods{table="ill"}', values: "0x18"}
      - {series: 'restate_command_exit_code{command="load",table="ill"}', values: "3x18"}
      - {series: 'restate_command_exit_code{command="reprocess",table="well"}', values: "3x18"}
    alert_rule_test:
      - alertname: RestateInputRefused
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, severity: warning}
            exp_annotations:
              summary: "restate refuses files of ill."
              description: "Readers of their hours are waiting. See: restate status"
  - interval: 10m
    input_series:
      - {series: 'restate_pending_periods{table="ill"}', values: "1x42"}
      - {series: 'restate_pending_periods{table="well"}', values: "1x20 0 1x20"}
    alert_rule_test:
      - alertname: RestateFilePending
        eval_time: 7h
        exp_alerts:
          - exp_labels: {table: ill, severity: warning}
            exp_annotations:
              summary: "Files of ill have been pending for six hours."
              description: "Readers of their hours are waiting. See: restate status"
  - interval: 10m
    input_series:
      - {series: 'restate_differences{table="ill"}', values: "1x18"}
      - {series: 'restate_differences{table="well"}', values: "1 0x17"}
    alert_rule_test:
      - alertname: RestateTableDiffers
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, severity: critical}
            exp_annotations:
              summary: "verify has found differences in ill."
              description: "For the command that mends them: restate status"
  - interval: 10m
    input_series:
      - {series: 'restate_rows{table="ill"}', values: "0x42"}
      - {series: 'restate_rows{table="well"}', values: "0x42"}
      - {series: 'restate_watermark_timestamp_seconds{table="well"}', values: "0+600x42"}
    alert_rule_test:
      - alertname: RestateFeedEmpty
        eval_time: 7h
        exp_alerts:
          - exp_labels: {table: ill, severity: warning}
            exp_annotations:
              summary: "No rows have been loaded into ill."
              description: "Check that files are landing. See: restate status"
  - interval: 10m
    input_series:
      - {series: 'restate_unfinished_periods{table="ill"}', values: "0x18"}
      - {series: 'restate_unfinished_upkeep{table="ill"}', values: "1x18"}
    alert_rule_test:
      - alertname: RestateChangeUnfinished
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, severity: critical}
            exp_annotations:
              summary: "ill may be short of rows, as a change is unfinished."
              description: "To finish it: restate load"
  - interval: 10m
    input_series:
      - {series: 'restate_unfinished_periods{table="ill"}', values: "1x18"}
      - {series: 'restate_unfinished_periods{table="well"}', values: "0x16 1 1"}
    alert_rule_test:
      - alertname: RestateChangeUnfinished
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, severity: critical}
            exp_annotations:
              summary: "ill may be short of rows, as a change is unfinished."
              description: "To finish it: restate load"
  - interval: 10m
    input_series:
      - {series: 'restate_watermark_timestamp_seconds{table="ill"}', values: "-14400x18"}
      - {series: 'restate_watermark_timestamp_seconds{table="well"}', values: "-10800+600x18"}
    alert_rule_test:
      - alertname: RestateFeedStopped
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, severity: critical}
            exp_annotations:
              summary: "The watermark of ill is over six hours behind."
              description: "Check that files are landing. See: restate status"
  - interval: 10m
    input_series:
      - {series: 'restate_gaps{table="ill"}', values: "2x18"}
      - {series: 'restate_gaps{table="well"}', values: "0x12 1x5"}
    alert_rule_test:
      - alertname: RestateGap
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, severity: warning}
            exp_annotations:
              summary: "Periods of ill are missing."
              description: "Their files may have been refused, or not have come. See: restate status"
  - interval: 10m
    input_series:
      - {series: 'restate_low_volume{table="ill"}', values: "1x18"}
      - {series: 'restate_low_volume{table="well"}', values: "0x18"}
    alert_rule_test:
      - alertname: RestateLowVolume
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, severity: warning}
            exp_annotations:
              summary: "Recent hours of ill have far fewer rows than usual."
              description: "A producer may be down. See: restate completeness"
  - interval: 10m
    input_series:
      - {series: 'restate_sender_missing_since_timestamp_seconds{sender="lon",table="ill"}', values: "3600x18"}
      - {series: 'restate_sender_missing_since_timestamp_seconds{sender="lon",table="well"}', values: "3600x12 stale"}
    alert_rule_test:
      - alertname: RestateSenderMissing
        eval_time: 3h
        exp_alerts:
          - exp_labels: {table: ill, sender: lon, severity: warning}
            exp_annotations:
              summary: "ill lacks the rows of lon since 1970-01-01 01:00:00 +0000 UTC."
              description: "Bring that sender back, or give its rows up. See: restate status"
