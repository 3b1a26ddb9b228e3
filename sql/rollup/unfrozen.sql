-- Leaves out the rows of a frozen session, so that they do not form a second one. Keys are joined
-- as text, nulls included, and the empty substring gives the join a key when the rollup has none.
SELECT kept.*
FROM ({{rows}}) kept
LEFT JOIN (
  SELECT concat_ws(',', substr(window_end, 1, 0){{stored_key}}) AS restate_key,
    max(window_end) AS restate_frozen
  FROM {{state}}
  WHERE end_day BETWEEN {{first_day}} AND '9999-12-31' AND live = 1 AND window_start < {{floor}}
  GROUP BY concat_ws(',', substr(window_end, 1, 0){{stored_key}})
) frozen ON concat_ws(',', substr(CAST(restate_time AS string), 1, 0){{row_key}}) = restate_key
WHERE restate_frozen IS NULL OR CAST(restate_time AS string) >= restate_frozen
