SELECT relname FROM pg_class
WHERE oid = to_regclass(?) AND pg_has_role(relowner, 'USAGE') AND relreplident = 'd'
  AND NOT EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid AND indisprimary)
