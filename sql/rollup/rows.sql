-- Rows of other jobs are left out. They change without an entry in the ledger, so no refresh would
-- follow them.
SELECT *, {{time}} AS restate_time
FROM (
  SELECT {{columns}}
  FROM {{table}}
  WHERE {{times}} AND {{periods}}
) loaded
WHERE ({{where}})
