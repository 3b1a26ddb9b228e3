# A subscription to CloudWatch Logs sends gzipped envelopes, which Firehose joins end to end. Control
# messages are dropped. This recipe is for names such as 2024030510-1.gz. For Firehose's own names, add the
# file-pattern from firehose.yaml.
table: cloudwatch_logs
landing: landing
columns:
  event_time: {type: timestamp, from: timestamp}
  id: string
  message: string
  log_group: string                     # from the envelope around the records
  log_stream: string
source:
  records: logEvents
  time-format: epoch-millis
