-- Does what insert.sql does, in one pass, for a period with many rows. The last INSERT takes the
-- remaining days, and because all its keys are dynamic, it makes Hive lock the whole table.
FROM {{staging}}
{{days}}
INSERT OVERWRITE TABLE {{table}} PARTITION ({{keys}})
SELECT {{values}},
  {{key_values}}, period_key
WHERE {{chosen}} AND substr(event_key, 1, 8) NOT IN ({{day_keys}})
