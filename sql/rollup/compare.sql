SELECT count(*)
FROM (
  SELECT sum(in_table) AS in_table, sum(computed) AS computed{{merged}}
  FROM (
    SELECT CAST(window_start AS string) AS window_start, CAST(window_end AS string) AS window_end
      {{stored}}, 1 AS in_table, 0 AS computed
    FROM {{result}}
    UNION ALL
    SELECT window_start, window_end{{computed}}, 0, 1
    FROM ({{windows}}) windows
  ) sides
  WHERE window_start >= {{floor}}
  GROUP BY window_start, window_end{{keys}}
) compared
WHERE NOT (in_table = 1 AND computed = 1 AND {{same}})
