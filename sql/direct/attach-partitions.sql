-- There is no IF NOT EXISTS, because it would silently keep an old location.
ALTER TABLE {{table}} ADD
  {{partitions}}
