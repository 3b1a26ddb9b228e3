-- Another job has rows in these partitions, so they cannot be dropped.
DELETE FROM {{table}}
WHERE {{time}} >= {{from}} AND {{time}} < {{cutoff}}
  AND process_time >= {{since}} AND process_time RLIKE '^[0-9]{8,12}$'
