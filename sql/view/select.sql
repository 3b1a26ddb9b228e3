-- The added columns are functions of partition keys alone. So Hive can evaluate a filter on them for
-- each partition, and reads only the partitions that pass.
SELECT {{columns}},
  CAST(concat(event_year, '-', event_month, '-', event_day) AS date) AS event_date,
  CAST(concat(event_year, '-', event_month, '-', event_day, ' ', {{hour}}, ':00:00') AS timestamp) AS event_hour_start
FROM {{table}}
