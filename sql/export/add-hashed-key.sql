CREATE UNIQUE INDEX ON {{table}} ({{columns}}) {{nulls}}
