# Alerts on the metrics that restate writes. The times suit hourly periods, loaded at least hourly.
groups:
  - name: restate
    rules:
      - alert: RestateNotRunning
        expr: time() - restate_run_end_timestamp_seconds > 2 * 3600
        labels: {severity: critical}
        annotations:
          summary: "No run of restate has ended for {{ $labels.table }} in two hours."
          description: "Check the scheduler, and whether a run hangs while it holds the lock."

      - alert: RestateRunsFail
        # Exit 3 is a refusal, which has an alert of its own. Most other failures pass with the next run.
        expr: restate_run_exit_code != 0 != 3
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "Runs of restate fail for {{ $labels.table }}."
          description: "See the run's log, and: restate doctor"

      - alert: RestateInputRefused
        expr: restate_run_exit_code == 3
        labels: {severity: warning}
        annotations:
          summary: "restate refuses files of {{ $labels.table }}."
          description: "Readers of their hours are waiting. See: restate status"

      - alert: RestateChangeUnfinished
        expr: restate_unfinished_periods > 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} may be short of rows, as a change is unfinished."
          description: "To finish it: restate load"

      - alert: RestateFeedStopped
        # The watermark is two hours behind by default, and a period takes another to arrive.
        expr: time() - restate_watermark_timestamp_seconds > 6 * 3600
        labels: {severity: critical}
        annotations:
          summary: "The watermark of {{ $labels.table }} is over six hours behind."
          description: "Check that files are landing. See: restate status"

      - alert: RestateGap
        expr: restate_gaps > 0
        for: 2h
        labels: {severity: warning}
        annotations:
          summary: "Periods of {{ $labels.table }} are missing."
          description: "Find their files, or close the gap: restate reprocess --process-time P --empty"

      - alert: RestateLowVolume
        expr: restate_low_volume > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: "Recent hours of {{ $labels.table }} have far fewer rows than usual."
          description: "A producer may be down. See: restate completeness"
