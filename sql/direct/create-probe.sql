-- The server creates the folder as it would a new table's, and deletes it with the table.
CREATE TEMPORARY EXTERNAL TABLE {{probe}} (c0 int)
STORED AS ORC
LOCATION {{location}}
TBLPROPERTIES ('external.table.purge' = 'true')
