CREATE {{kind}}TABLE {{copy}} (
  {{columns}},
  event_key string, period_key string, file_number int
)
STORED AS ORC
TBLPROPERTIES ({{properties}}, 'orc.compress' = 'SNAPPY')
