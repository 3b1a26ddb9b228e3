-- Replaces periods in one transaction. Each period has a marker row, with an empty event key, that
-- matches all its old rows. Its new rows match nothing, and their synthetic key spreads them over
-- the reducers. The list of periods has an empty one, which matches no staged row, because Hive
-- folds a list of one into a constant, and then joins every old row with every new one.
MERGE INTO {{table}} AS kept
USING (
  SELECT {{values}}, event_key, period_key,
    IF(event_key = '', period_key, concat(event_key, '/', period_key)) AS replaced
  FROM {{staging}}
  WHERE period_key IN ({{periods}}) AND (event_key = '' OR event_key >= {{floor}})
) AS staged
ON kept.process_time = staged.replaced AND kept.process_time IN ({{periods}}, '')
  AND {{hours}}
WHEN MATCHED THEN DELETE
WHEN NOT MATCHED AND staged.event_key <> '' THEN INSERT VALUES ({{inserted}},
  {{key_values}})
