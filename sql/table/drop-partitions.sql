ALTER TABLE {{table}} DROP IF EXISTS
  {{partitions}}
