# Amazon Data Firehose writes 2024/03/05/10/clicks-1-2024-03-05-10-04-11-<uuid>, often with nothing between
# the JSON records.
table: firehose_clicks
landing: landing
columns:
  event_time: timestamp
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  file-pattern: '(?<year>\d{4})/(?<month>\d\d)/(?<day>\d\d)/(?<hour>\d\d)/.*'
