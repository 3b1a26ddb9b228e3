# Each file of CloudTrail is one JSON document, with its events in the array Records. Its name has a time
# such as _20240305T0955Z_.
table: cloudtrail
landing: landing
columns:
  event_time: timestamp
  event_name: string
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  records: Records
  file-pattern: '.*_(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)T(?<hour>\d\d)\d\dZ_.*'
  ignore: [CloudTrail-Digest]           # checksums, and no events
