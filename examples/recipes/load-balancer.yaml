# The log of an Application Load Balancer has no header, so the fields fill the columns in order. This
# recipe takes the first thirteen.
table: alb_requests
landing: landing
event-time: time
columns:
  type: string
  time: timestamp
  elb: string
  client: string
  target: string
  request_time: double
  target_time: double
  response_time: double
  elb_status: int
  target_status: int
  received_bytes: bigint
  sent_bytes: bigint
  request: string
source:
  delimiter: space
  quotes: true
  escapes: backslash
  null-marker: "-"
  extra-columns: ignore                 # the fields after the last column
  file-pattern: '.*_(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)T(?<hour>\d\d)\d\dZ_.*'
