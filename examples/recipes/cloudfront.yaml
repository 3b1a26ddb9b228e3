# CloudFront writes W3C logs, as in E1ABC.2024-03-05-10.77aa1100.gz. The #Fields line names the fields, and
# - is null. Values stay URL-encoded.
table: cloudfront_requests
landing: landing
columns:
  event_time: {type: timestamp, join: [date, time]}
  cs_uri_stem: string
  sc_status: int
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  format: w3c
  file-pattern: '.*\.(?<period>\d{4}-\d\d-\d\d-\d\d)\..*'
