-- A row opens a new session unless it starts before the previous row's session gap has ended.
SELECT CAST(min(restate_start) AS string) AS window_start, CAST(max(restate_end) AS string) AS window_end
  {{keys}}{{measures}}, count({{counted}}) AS restate_tally
FROM (
  SELECT *, sum(restate_opens) OVER ({{partition}} ORDER BY restate_start, restate_opens DESC
    ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS restate_session
  FROM (
    SELECT *, IF(lag(restate_end) OVER ({{partition}} ORDER BY restate_start) > restate_start, 0, 1)
      AS restate_opens
    FROM ({{members}}) members
    WHERE {{admitted}}
  ) opened
) numbered
GROUP BY restate_session{{keys}}
