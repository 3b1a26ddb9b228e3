INSERT OVERWRITE TABLE {{panes}} PARTITION (run = {{run}})
SELECT CAST(window_start AS timestamp), CAST(window_end AS timestamp){{keys}}{{differences}},
  panes, timing, false
FROM {{state}}
WHERE end_day = 'next' AND timing IS NOT NULL
