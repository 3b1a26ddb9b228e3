SELECT {{keys}}, count(*)
FROM {{table}}
WHERE {{periods}}
GROUP BY {{keys}}
