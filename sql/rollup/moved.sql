-- The third branch of the union in merged.sql.
UNION ALL
SELECT {{start}}, {{end}}{{keys}}{{measures}}, 0, 0L, 0, 0L, 0, 0, 0, 0L, 1
FROM ({{members}}) members
WHERE {{late}} <> {{was_late}}
