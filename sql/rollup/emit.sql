-- This avoids a union, which would leave its files in subfolders that other engines skip.
INSERT OVERWRITE TABLE {{panes}} PARTITION (run = {{run}})
SELECT CAST(window_start AS timestamp), CAST(window_end AS timestamp){{keys}}{{values}},
  panes, timing, kind = 1
FROM {{state}} CROSS JOIN (SELECT explode(array(0, 1)) AS kind) kinds
WHERE end_day = 'next' AND timing IS NOT NULL
  AND (kind = 0 AND live = 1 OR kind = 1 AND shown = 1 AND {{retracted}})
