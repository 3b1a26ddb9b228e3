# Flume names a file for the millisecond at which it was opened, as in FlumeData.1709632800123. The name
# ends in .tmp until the file is closed, and restate waits for that.
table: flume_clicks
landing: landing
columns:
  event_time: timestamp
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  file-pattern: '(?:.*/)?FlumeData\.(?<epoch>\d+).*'
