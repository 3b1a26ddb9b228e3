INSERT OVERWRITE TABLE {{purged}} PARTITION ({{key}})
SELECT {{columns}}, {{key}} FROM {{purged}} {{join}}
WHERE {{key}} IN ({{partitions}}) AND {{kept}}
