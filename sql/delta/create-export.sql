-- Not temporary, since in Hive 3 such a table has no partitions.
CREATE EXTERNAL TABLE {{export}} ({{columns}})
PARTITIONED BY (restate_part string)
STORED AS PARQUET
LOCATION {{location}}
TBLPROPERTIES ('external.table.purge' = 'false', 'parquet.compression' = 'SNAPPY', 'discover.partitions' = 'false')
