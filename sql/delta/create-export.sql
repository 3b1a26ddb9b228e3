-- The table is not temporary, since a temporary table cannot have partitions in Hive 3.
CREATE EXTERNAL TABLE {{export}} ({{columns}})
PARTITIONED BY (restate_part string)
STORED AS PARQUET
LOCATION {{location}}
TBLPROPERTIES ('external.table.purge' = 'false', 'parquet.compression' = 'SNAPPY', 'discover.partitions' = 'false')
