-- Where the added columns are functions of partition keys alone, an engine can evaluate a filter on
-- them for each partition, and reads only the partitions that pass. Trino and Spark run this query
-- too, so it keeps to functions that they have.
SELECT {{columns}},
  CAST({{day}} AS date) AS event_date,
  CAST(concat({{hour}}, ':00:00') AS timestamp) AS event_hour_start
FROM {{table}}
