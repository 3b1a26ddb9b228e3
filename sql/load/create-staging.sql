-- The table is temporary, so it is dropped with the connection. It is external without purge, so
-- Hive deletes no file.
CREATE TEMPORARY EXTERNAL TABLE {{staging}} (
  {{columns}},
  event_key string, period_key string, file_number int
)
STORED AS ORC
LOCATION {{location}}
TBLPROPERTIES ('external.table.purge' = 'false')
