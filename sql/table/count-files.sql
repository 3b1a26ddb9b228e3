-- Lists the partitions whose rows are in more than one file.
SELECT {{keys}}, count(*)
FROM (
  SELECT DISTINCT {{keys}}, input__file__name AS file_name
  FROM {{table}}
  WHERE {{periods}}
) files
GROUP BY {{keys}}
HAVING count(*) > 1
