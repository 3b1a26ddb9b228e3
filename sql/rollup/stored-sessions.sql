-- Returns the bounds of stored sessions to the minute, grouped by the hour in which they start.
SELECT changed, substr(min(window_start), 1, 16), substr(max(window_end), 1, 16)
FROM (
  SELECT window_start, window_end, IF({{changed}}, 1, 0) AS changed
  FROM {{state}}
  WHERE end_day BETWEEN {{first_day}} AND '9999-12-31' AND live = 1 AND ({{changed}} OR {{ending}})
) sessions
GROUP BY changed, substr(window_start, 1, 13)
