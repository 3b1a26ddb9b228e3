-- The source of insert.sql for rows that Hive has copied. One reducer writes all of a partition.
(
  SELECT * FROM {{copy}}
  WHERE period_key IN ({{periods}}) AND concat(event_key, period_key) IN ({{hours}})
  DISTRIBUTE BY {{partition}}
) copied
