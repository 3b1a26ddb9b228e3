-- Numbers each key's groups of overlapping sessions: the old ones, and those that replace them.
SELECT *, sum(opens) OVER ({{partition}} ORDER BY window_start, window_end
  ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS island
FROM (
  SELECT *, IF(lag(reach) OVER ({{partition}} ORDER BY window_start, window_end) > window_start, 0, 1)
    AS opens
  FROM (
    SELECT *, max(IF(live + was_live + shown + moved > 0, window_end, window_start))
      OVER ({{partition}} ORDER BY window_start, window_end
        ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) AS reach
    FROM ({{judged}}) judged
  ) reached
) opened
