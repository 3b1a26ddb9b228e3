SELECT process_time
FROM {{table}}
WHERE ({{periods}}) AND ({{condition}})
GROUP BY process_time
