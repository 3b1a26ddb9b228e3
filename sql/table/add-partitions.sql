-- An interrupted INSERT can leave a folder that is no partition yet. Adding it lets it be dropped.
ALTER TABLE {{table}} ADD IF NOT EXISTS
  {{partitions}}
