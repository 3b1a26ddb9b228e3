-- The count makes Hive reject any measure that is not an aggregate.
SELECT count(*) AS restate_tally{{values}}
FROM {{table}}
WHERE ({{where}})
{{grouping}}
LIMIT 0
