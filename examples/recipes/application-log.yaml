# This is for lines such as "2024-03-05 10:41:07  WARN disk is full". Each named group of the pattern is a
# field, and a line that does not match as a whole is a reject.
table: app_log
landing: landing
columns: {event_time: timestamp, level: string, message: string}
source:
  line-pattern: '(?<event_time>\S+ \S+) +(?<level>[A-Z]+) (?<message>.*)'
  period-from: modified                 # the names have no time
  settle: 5m
