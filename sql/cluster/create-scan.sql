-- Temporary, so it goes with the connection. Its rows are read twice or so, which is too few for
-- dictionaries to pay.
CREATE TEMPORARY TABLE {{scan}} (
  {{columns}},
  event_key string, period_key string, file_number int, line_start bigint, line_bytes int
)
STORED AS ORC
TBLPROPERTIES ('transactional' = 'false', 'orc.compress' = 'SNAPPY', 'orc.dictionary.key.threshold' = '0')
