# Kafka Connect's time-based partitioner writes
# clicks/year=2024/month=03/day=05/hour=10/clicks+0+0000000000.json. The HDFS sink's +tmp folder is never
# read.
table: connect_clicks
landing: landing
columns:
  event_time: timestamp
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  file-pattern: '.*year=(?<year>\d{4})/month=(?<month>\d+)/day=(?<day>\d+)/hour=(?<hour>\d+)/.*'
  ignore: [logs]                        # the HDFS sink's write-ahead log
