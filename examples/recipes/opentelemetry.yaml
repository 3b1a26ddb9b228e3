# The OpenTelemetry Collector's file exporter writes one envelope on each line. This recipe is for logs, in
# files with names such as 2024030510-1.json. For traces, the path is resourceSpans[].scopeSpans[].spans and
# the time is startTimeUnixNano.
table: otel_logs
landing: landing
columns:
  event_time: {type: timestamp, from: timeUnixNano}
  severity_text: string
  body: string
  resource: string                      # from the envelope, as JSON
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  records: resourceLogs[].scopeLogs[].logRecords
