SELECT {{values}}
FROM {{table}}
WHERE {{periods}}
