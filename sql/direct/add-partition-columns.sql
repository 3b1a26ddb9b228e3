-- Hive reads a partition's files by its own columns, so it would give null for those that it lacks.
ALTER TABLE {{table}} {{partition}} ADD COLUMNS ({{columns}})
