-- Moves typed rows and parses nothing. The chosen rows are in few enough partitions for Hive's
-- limits. All keys are dynamic: with a static one, Hive would lock only that part of the table.
INSERT OVERWRITE TABLE {{table}} PARTITION ({{keys}})
SELECT {{values}},
  {{key_values}}, period_key
FROM {{staging}}
WHERE {{chosen}}
