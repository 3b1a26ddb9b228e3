-- The property marks the table as restate's own. A table without it is never written to.
CREATE {{external}}TABLE IF NOT EXISTS {{table}} (`file` string, `line` bigint, `reason` string, `raw` string)
PARTITIONED BY (process_time string)
STORED AS ORC
TBLPROPERTIES ({{properties}}, 'restate.rejects' = {{of}})
