# VPC flow logs are delimited by spaces, and have a header that names the fields.
table: vpc_flows
landing: landing
columns:
  event_time: {type: timestamp, from: start}
  account_id: string
  bytes: bigint
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  delimiter: space
  null-marker: "-"
  file-pattern: '.*_(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)T(?<hour>\d\d)\d\dZ_.*'
