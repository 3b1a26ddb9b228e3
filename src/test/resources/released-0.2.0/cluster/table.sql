CREATE EXTERNAL TABLE `frozen_cluster`(
  `device_id` string,
  `event_type` string,
  `event_time` timestamp,
  `play_time_ms` bigint,
  `buffer_time_ms` bigint)
PARTITIONED BY (
  `event_year` string,
  `event_month` string,
  `event_day` string,
  `event_hour` string,
  `process_time` string)
ROW FORMAT SERDE
  'org.apache.hadoop.hive.ql.io.orc.OrcSerde'
STORED AS INPUTFORMAT
  'org.apache.hadoop.hive.ql.io.orc.OrcInputFormat'
OUTPUTFORMAT
  'org.apache.hadoop.hive.ql.io.orc.OrcOutputFormat'
LOCATION
  'file:/srv/cluster/warehouse'
TBLPROPERTIES (
  'bucketing_version'='2',
  'discover.partitions'='false',
  'external.table.purge'='true',
  'orc.compress'='SNAPPY',
  'restate.ledger'='670a377f-4b64-4417-8fca-c97b62bf66ad file:/srv/cluster/state',
  'restate.position'='entry 7 (525d9d84), run 3, 2017-01-14T12:00:00Z');
ALTER TABLE `frozen_cluster` ADD
  PARTITION (event_year='2017', event_month='01', event_day='11', event_hour='23', process_time='2017011200')
  LOCATION 'file:/srv/cluster/warehouse/event_year=2017/event_month=01/event_day=11/event_hour=23/process_time=2017011200';
