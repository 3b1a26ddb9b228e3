# Zeek rotates its logs to 2024-03-05/conn.10:00:00-11:00:00.log.gz. Use one table for each kind of log.
table: zeek_conn
landing: landing
event-time: ts
columns:
  ts: timestamp
  id_orig_h: string
  tunnel_parents: array<string>
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  format: w3c
  file-pattern: '(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)/conn\.(?<hour>\d\d).*'
