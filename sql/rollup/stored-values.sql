-- Returns each text that one key or measure has in any of the tables, unless a live window has it.
SELECT restate_text
FROM ({{sides}}) sides
WHERE restate_text IS NOT NULL
GROUP BY restate_text
HAVING max(restate_live) = 0
