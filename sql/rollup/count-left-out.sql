-- A row that is too late for any of its windows is also too late for the first of them.
SELECT count(*)
FROM ({{members}}) members
WHERE {{first}} AND {{late}} AND NOT {{was_late}}
