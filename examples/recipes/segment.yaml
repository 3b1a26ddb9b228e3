# Segment writes <day in milliseconds>/<milliseconds>.<uuid>.gz. Its timestamp is corrected for the device's
# clock, and originalTimestamp is not.
table: segment_events
landing: landing
columns:
  event_time: {type: timestamp, from: timestamp}
  message_id: string
  user_id: {type: string, from: [userId, anonymousId]}  # the first that has a value
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  file-pattern: '.*/(?<epoch>\d{13})\.[^/]*'
  ignore-fields: [context.ip]           # stays out of the table
