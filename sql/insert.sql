-- Moves typed rows and parses nothing. The files chosen hold few enough partitions for Hive's caps.
INSERT OVERWRITE TABLE {{table}} PARTITION ({{keys}})
SELECT {{values}},
  {{key_values}}, period_key
FROM {{staging}}
WHERE file_number BETWEEN {{first_file}} AND {{last_file}}
