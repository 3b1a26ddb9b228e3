SELECT {{key}}, count(restate_hash), count(*)
FROM {{table}} {{join}}
GROUP BY {{key}}
HAVING count(restate_hash) > 0
