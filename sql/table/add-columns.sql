-- Without CASCADE, an existing partition reads the column as null even from files that have it.
ALTER TABLE {{table}} ADD COLUMNS ({{columns}}) {{reach}}
