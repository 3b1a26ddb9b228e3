INSERT OVERWRITE TABLE {{purged}} PARTITION ({{key}})
SELECT kept.* FROM {{purged}} kept {{join}}
WHERE {{key}} IN ({{partitions}}) AND restate_hash IS NULL
