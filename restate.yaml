# yaml-language-server: $schema=docs/reference/configuration.schema.json
# The sample pipeline. docs/reference/configuration.md has every key.
table: default.video_events
landing: sample-data/landing
# A reprocess lists the period's partitions, drops them and reloads them. Without this line it
# overwrites them, so that no query finds the period missing.
replace: drop
columns:                 # in file order
  device_id: string
  event_type: string
  event_time: timestamp
  play_time_ms: bigint
  buffer_time_ms: bigint
