-- A server may refuse these settings. The files' footers then show if their timestamps are right.
SET hive.parquet.write.int64.timestamp=true;
SET hive.parquet.timestamp.time.unit=micros;
SET hive.parquet.date.proleptic.gregorian=true;
