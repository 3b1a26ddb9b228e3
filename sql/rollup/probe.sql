-- With the count, a measure that is no aggregate is an error.
SELECT count(*) AS restate_tally{{values}}
FROM {{table}}
WHERE ({{where}})
{{grouping}}
LIMIT 0
