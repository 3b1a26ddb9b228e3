SELECT {{values}}, {{keys}}
FROM {{table}}
WHERE {{periods}}
