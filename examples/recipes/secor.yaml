# Secor writes SequenceFiles, as in clicks/dt=2024-03-05/hr=10/1_0_00000000000000001200. Each value is one
# record, and the keys are not loaded.
table: secor_clicks
landing: landing
columns:
  event_time: timestamp
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  format: sequencefile
  file-pattern: '.*dt=(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)/hr=(?<hour>\d+)/.*'
