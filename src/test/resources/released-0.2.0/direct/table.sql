CREATE EXTERNAL TABLE `frozen_direct`(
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
  'file:/srv/direct/warehouse'
TBLPROPERTIES (
  'bucketing_version'='2',
  'discover.partitions'='false',
  'external.table.purge'='true',
  'orc.compress'='SNAPPY',
  'restate.ledger'='c93a87d1-8101-4505-a4f0-2f103c3f5a5e file:/srv/direct/state',
  'restate.position'='entry 8 (7ad3fa21), run 3, 2017-01-14T12:00:00Z');
ALTER TABLE `frozen_direct` ADD
  PARTITION (event_year='2017', event_month='01', event_day='11', event_hour='22', process_time='2017011200')
  LOCATION 'file:/srv/direct/warehouse/_restate_not_tmp_space.db/47d9b1cdff244961/2017011200/2017011122'
  PARTITION (event_year='2017', event_month='01', event_day='11', event_hour='23', process_time='2017011200')
  LOCATION 'file:/srv/direct/warehouse/_restate_not_tmp_space.db/47d9b1cdff244961/2017011200/2017011123'
  PARTITION (event_year='2017', event_month='01', event_day='12', event_hour='00', process_time='2017011201')
  LOCATION 'file:/srv/direct/warehouse/_restate_not_tmp_space.db/f9ab17cb16bd43ac/2017011201/2017011200';
