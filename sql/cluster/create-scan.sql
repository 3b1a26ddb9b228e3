-- The table is temporary, so it is dropped with the connection. Its rows are read only about twice,
-- which is too few for dictionaries to pay off.
CREATE TEMPORARY TABLE {{scan}} (
  {{columns}},
  event_key string, period_key string, file_number int, line_start bigint, line_bytes int
)
STORED AS ORC
TBLPROPERTIES ('transactional' = 'false', 'orc.compress' = 'SNAPPY', 'orc.dictionary.key.threshold' = '0')
