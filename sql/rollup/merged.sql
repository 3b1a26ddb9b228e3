-- Puts each stored window (the o columns, and e for what its panes show) beside its recomputed
-- values (n). It uses a union instead of a join, so that null keys match.
SELECT window_start, window_end{{keys}}{{merged}},
  max(was_live) AS was_live, max(old_tally) AS old_tally, max(shown) AS shown,
  max(shown_tally) AS shown_tally, max(panes) AS panes, max(passed) AS passed,
  max(is_live) AS is_live, max(new_tally) AS new_tally, max(moved) AS moved
FROM (
  SELECT window_start, window_end{{keys}}{{stored}}, live AS was_live, tally AS old_tally,
    IF(timing IS NULL, shown, live) AS shown, IF(timing IS NULL, shown_tally, tally) AS shown_tally,
    panes + IF(timing IS NULL, 0, 1) AS panes, passed, 0 AS is_live, 0L AS new_tally, 0 AS moved
  FROM {{state}}
  WHERE {{days}}
  UNION ALL
  SELECT window_start, window_end{{keys}}{{computed}}, 0, 0L, 0, 0L, 0, 0, 1, tally, 0
  FROM ({{windows}}) windows
  WHERE {{recomputed}}
  {{moved}}
) sides
GROUP BY window_start, window_end{{keys}}
