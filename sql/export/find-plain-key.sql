-- The unique constraint on exactly these columns, of a table that this user may alter.
SELECT conname FROM pg_constraint JOIN pg_class ON pg_class.oid = conrelid
WHERE conrelid = to_regclass(?) AND pg_has_role(relowner, 'USAGE') AND contype = 'u'
  AND ARRAY(SELECT attname::text FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey)
            ORDER BY array_position(conkey, attnum)) = ?
