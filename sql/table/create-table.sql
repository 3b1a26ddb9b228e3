-- With purge on, dropping a partition deletes its files. Hive 3 ignores that, so there the table is
-- a managed one, without transactions.
-- ORC gets Snappy, since Hive's zlib is a fifth of an INSERT's time.
CREATE {{external}}TABLE {{table}} (
  {{columns}}
)
PARTITIONED BY ({{keys}})
{{storage}}
TBLPROPERTIES ({{properties}})
