-- A row that is too late for any of its windows is so for the first.
SELECT count(*)
FROM ({{members}}) members
WHERE {{first}} AND {{late}} AND NOT {{was_late}}
