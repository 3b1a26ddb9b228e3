-- Hive 3 cannot narrow this to a table.
SHOW COMPACTIONS
