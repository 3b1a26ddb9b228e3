-- Each partition gets its usual folder, with whatever files are there.
ALTER TABLE {{table}} ADD IF NOT EXISTS
  {{partitions}}
