#!/bin/sh
# Has dbt build again the event hours that restate has changed since the last call. It needs jq.
# Run it after each load, from cron or from an Airflow BashOperator. The model, which has not been
# run in dbt, takes the hours as a variable:
#
#   {{ config(materialized='incremental', incremental_strategy='insert_overwrite',
#             partition_by=['event_key']) }}
#   select count(*) as plays, concat(event_year, event_month, event_day, event_hour) as event_key
#   from analytics.video_events
#   where concat(event_year, event_month, event_day, event_hour)
#     in ('{{ var("event_hours") | join("','") }}')
#   group by concat(event_year, event_month, event_day, event_hour)
set -eu

cursor=${1:?name a file in which to keep the last run}
[ -f "$cursor" ] || echo 0 >"$cursor"

changes=$(restate changes --since-run "$(cat "$cursor")" --json)
hours=$(printf %s "$changes" | jq -c '[.event_hours[].event_hour]')
if [ "$hours" != '[]' ]; then
  dbt run --select plays_by_hour --vars "{event_hours: $hours}"
fi

# The cursor moves only after dbt has succeeded, so a failure is repeated and never skipped.
printf %s "$changes" | jq .run >"$cursor.new"
mv "$cursor.new" "$cursor"
