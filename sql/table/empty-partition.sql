-- One target of empty-partitions.sql.
INSERT OVERWRITE TABLE {{table}} {{partition}} SELECT {{values}} WHERE file_number < 0
