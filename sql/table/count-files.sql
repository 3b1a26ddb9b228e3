-- Lists the partitions whose rows are in at least this many files.
SELECT {{keys}}, count(*)
FROM (
  SELECT DISTINCT {{keys}}, input__file__name AS file_name
  FROM {{table}}
  WHERE {{condition}}
) files
GROUP BY {{keys}}
HAVING count(*) >= {{files}}
