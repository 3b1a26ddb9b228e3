-- Hive works out each dynamic key again for every row, which takes half of an INSERT's time.
INSERT OVERWRITE TABLE {{table}} PARTITION ({{keys}})
SELECT {{values}},
  {{key_values}}period_key
WHERE {{chosen}} AND substr(event_key, 1, 8) = {{day_key}}
