# IIS writes hourly W3C logs, as in u_ex24030510.log. The #Fields line names the fields, and - is null.
table: iis_requests
landing: landing
columns:
  event_time: {type: timestamp, join: [date, time]}
  cs_uri_stem: string
  cs_user_agent: string
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  format: w3c
  file-pattern: '.*u_ex(?<year>\d\d)(?<month>\d\d)(?<day>\d\d)(?<hour>\d\d)\.log'
  settle: 70m                           # IIS appends to the current hour's file
