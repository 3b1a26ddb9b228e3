-- For a table that keeps a dropped partition's files. Hive 3 cannot truncate an external table.
FROM {{staging}}
{{targets}}
