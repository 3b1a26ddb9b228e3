-- This is a join, because a CASE with a branch for each period would not scale to years of periods.
SELECT chosen.*, restate_cutoff, restate_old_cutoff
FROM ({{rows}}) chosen
LEFT JOIN (
  SELECT split(line, '/')[0] AS restate_period,
    CAST(split(line, '/')[1] AS {{type}}) AS restate_cutoff,
    CAST(split(line, '/')[2] AS {{type}}) AS restate_old_cutoff
  FROM (SELECT explode(split({{cutoffs}}, ',')) AS line) listed
) cutoffs ON process_time = restate_period
