-- An interrupted INSERT can leave a folder that is not yet a partition. Once added, it can be
-- dropped.
ALTER TABLE {{table}} ADD IF NOT EXISTS
  {{partitions}}
