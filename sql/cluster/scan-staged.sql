-- Adds the staged rows to the scan table, so that the INSERT has one source. A UNION would leave
-- subfolders in the table's partitions.
INSERT INTO TABLE {{scan}}
SELECT {{values}}, event_key, period_key, -2, 0L, 0
FROM {{staging}}
