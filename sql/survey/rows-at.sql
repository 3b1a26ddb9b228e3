SELECT {{values}}, {{period}}
FROM {{table}}
WHERE {{hours}} AND {{digits}} IN ({{seconds}})
