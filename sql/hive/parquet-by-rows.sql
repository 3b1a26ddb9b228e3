-- Hive's vectorized reader of Parquet fails on a list or a map of times or of nested values. A server
-- may refuse this setting.
SET hive.vectorized.input.format.excludes=org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat
