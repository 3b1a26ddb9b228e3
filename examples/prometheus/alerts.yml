# Alerts on the metrics that restate writes. The times suit hourly periods, loaded at least hourly.
# They use no run_ gauge, since the next command of any kind replaces those.
groups:
  - name: restate
    rules:
      - alert: RestateNotRunning
        expr: time() - restate_command_end_timestamp_seconds{command="load"} > 2 * 3600
        labels: {severity: critical}
        annotations:
          summary: "No load has ended for {{ $labels.table }} in two hours."
          description: "Check the scheduler, the configuration, and whether a run hangs while it holds the lock."

      - alert: RestateNoMetrics
        expr: absent(restate_command_end_timestamp_seconds{command="load"})
        for: 2h
        labels: {severity: critical}
        annotations:
          summary: "No load of any table reports metrics."
          description: "Check metrics.prometheus, and the node exporter's textfile folder."

      - alert: RestateRunsFail
        # Exit 3 is a refusal, which has an alert of its own. Most other failures pass with the next run.
        expr: restate_command_exit_code{command=~"load|land"} != 0 != 3
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "restate {{ $labels.command }} fails for {{ $labels.table }}."
          description: "See the run's log, and: restate doctor"

      - alert: RestateUpkeepFails
        # Exit 2 is a mistyped command.
        expr: restate_command_exit_code{command=~"compact|expire"} != 0 != 2
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The last restate {{ $labels.command }} failed for {{ $labels.table }}."
          description: "See its log, and run it again."

      - alert: RestateInputRefused
        # The exit code covers input of which nothing can be read, and which so holds no hour.
        expr: >
          restate_refused_periods > 0 or restate_refused_files > 0
          or max without (command) (restate_command_exit_code{command=~"load|land"} == 3)
        labels: {severity: warning}
        annotations:
          summary: "restate refuses files of {{ $labels.table }}."
          description: "Readers of their hours are waiting. See: restate status"

      - alert: RestateFilePending
        expr: restate_pending_periods > 0
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "Files of {{ $labels.table }} have been pending for six hours."
          description: "Readers of their hours are waiting. See: restate status"

      - alert: RestateChangeUnfinished
        expr: restate_unfinished_periods > 0 or restate_unfinished_upkeep > 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} may be short of rows, as a change is unfinished."
          description: "To finish it: restate load"

      - alert: RestateTableDiffers
        expr: restate_differences > 0
        labels: {severity: critical}
        annotations:
          summary: "verify has found differences in {{ $labels.table }}."
          description: "For the command that mends them: restate status"

      - alert: RestateFeedStopped
        # The watermark is two hours behind by default, and a period takes another to arrive.
        expr: time() - restate_watermark_timestamp_seconds > 6 * 3600
        labels: {severity: critical}
        annotations:
          summary: "The watermark of {{ $labels.table }} is over six hours behind."
          description: "Check that files are landing. See: restate status"

      - alert: RestateFeedEmpty
        expr: restate_rows unless restate_watermark_timestamp_seconds
        for: 6h
        labels: {severity: warning}
        annotations:
          summary: "No rows have been loaded into {{ $labels.table }}."
          description: "Check that files are landing. See: restate status"

      - alert: RestateGap
        expr: restate_gaps > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "Periods of {{ $labels.table }} are missing."
          description: "Their files may have been refused, or not have come. See: restate status"

      - alert: RestateSenderMissing
        expr: restate_sender_missing_since_timestamp_seconds
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} lacks the rows of {{ $labels.sender }} since {{ $value | humanizeTimestamp }}."
          description: "Bring that sender back, or give its rows up. See: restate status"

      - alert: RestateLowVolume
        expr: restate_low_volume > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Recent hours of {{ $labels.table }} have far fewer rows than usual."
          description: "A producer may be down. See: restate completeness"
