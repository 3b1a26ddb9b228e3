# This is for the combined or common log of Apache or nginx, in files that logrotate has named
# access.log-2024030510.gz. The fields are remote_addr, ident, remote_user, time_local, request, status,
# body_bytes_sent, http_referer, http_user_agent, and extra for anything that follows.
table: web_requests
landing: landing
columns:
  event_time: {type: timestamp, from: time_local}
  request: string
  status: int
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  line-pattern: combined
  file-pattern: 'access\.log-(?<period>\d{10}).*'
