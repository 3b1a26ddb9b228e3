INSERT OVERWRITE TABLE {{copy}}
SELECT {{values}}, concat({{event_keys}}), process_time, 0
FROM {{table}}
WHERE {{periods}} AND concat({{keys}}) IN ({{partitions}})
