FROM (
  SELECT * FROM {{state}}
  WHERE end_day = 'next' AND substr(window_end, 1, 10) BETWEEN {{first_day}} AND {{last_day}}
) ready
INSERT OVERWRITE TABLE {{state}} PARTITION (end_day)
SELECT window_start, window_end{{columns}}{{shown}},
  live, tally, shown, shown_tally, panes, passed, timing, substr(window_end, 1, 10)
INSERT OVERWRITE TABLE {{result}} PARTITION (end_day)
SELECT CAST(window_start AS timestamp), CAST(window_end AS timestamp){{columns}},
  substr(window_end, 1, 10)
WHERE live = 1
