SELECT process_time, CAST(max({{event_time}}) AS string)
FROM {{table}}
WHERE {{periods}}
GROUP BY {{keys}}
