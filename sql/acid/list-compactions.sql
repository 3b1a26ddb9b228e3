-- Hive 3 cannot limit this statement to one table.
SHOW COMPACTIONS
