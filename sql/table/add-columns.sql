-- Without CASCADE, a partition that is overwritten later would still read the column as null.
ALTER TABLE {{table}} ADD COLUMNS ({{columns}}) CASCADE
