INSERT OVERWRITE TABLE {{export}} PARTITION (restate_part)
SELECT {{values}}, concat({{keys}})
FROM {{table}}
WHERE {{periods}} AND concat({{keys}}) IN ({{partitions}})
