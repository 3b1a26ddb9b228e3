-- Without IF NOT EXISTS, which would keep an old location and say nothing.
ALTER TABLE {{table}} ADD
  {{partitions}}
