-- With purge on, dropping a partition deletes its files. Hive 3 ignores that, so there the table is
-- a managed one, without transactions. ORC uses Snappy, since Hive's default, zlib, takes a fifth
-- of an INSERT's time.
CREATE {{external}}TABLE {{table}} (
  {{columns}}
)
PARTITIONED BY ({{keys}})
{{storage}}
TBLPROPERTIES ({{properties}})
