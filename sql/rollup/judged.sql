-- A window is "altered" if its result has changed, and "differs" if its result is not what its
-- panes show.
SELECT *,
  IF(live = was_live AND {{as_before}}, 0, 1) AS altered,
  IF(live = shown AND {{as_shown}}, 0, 1) AS differs,
  CASE WHEN window_end > {{watermark}} THEN 'early'
    WHEN passed = 0 AND window_end > {{previous}} THEN 'on_time'
    ELSE 'late' END AS phase
FROM (
  SELECT *{{measures}},
    IF(recomputed, is_live, was_live) AS live, IF(recomputed, new_tally, old_tally) AS tally
  FROM (SELECT *, {{recomputed}} AS recomputed FROM ({{merged}}) merged) chosen
) updated
