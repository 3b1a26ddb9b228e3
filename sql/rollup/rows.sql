SELECT *, {{time}} AS restate_time
FROM {{table}}
WHERE {{partitions}} AND ({{where}})
