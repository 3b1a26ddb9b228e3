# Spark's CSV writer escapes quotes with a backslash, and writes null as an empty field. Its _temporary
# folder is never read.
#
# Spark's streaming sink writes no _SUCCESS, so leave out ready-marker for it. restate obeys its
# _spark_metadata log with no setting, and reads no file below that folder that the log does not list.
table: spark_output
landing: landing
columns: {event_time: timestamp, note: string}
source:
  quotes: true
  escapes: backslash
  null-marker: ""
  ready-marker: _SUCCESS                # wait until the job has finished
  file-pattern: 'dt=(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)/hr=(?<hour>\d+)/.*'
