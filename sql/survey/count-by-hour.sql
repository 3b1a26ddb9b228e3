SELECT partition_number, own_hour, count(*)
FROM (
  SELECT CASE {{numbers}} END AS partition_number, substr({{digits}}, 1, 10) AS own_hour
  FROM {{table}}
  WHERE {{partitions}}
) sampled
GROUP BY partition_number, own_hour
