# GH Archive has one file for each hour, as in 2024-03-05-9.json.gz. The hour is not padded.
table: github_events
landing: landing
event-time: created_at
columns:
  id: string
  created_at: timestamp
  login: {type: string, from: actor.login}
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  file-pattern: '(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)-(?<hour>\d+)\.json\.gz'
