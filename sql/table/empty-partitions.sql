-- Empties partitions of a table that keeps a dropped partition's files. It overwrites them, because
-- Hive 3 cannot truncate an external table.
FROM {{staging}}
{{targets}}
