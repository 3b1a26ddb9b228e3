-- Counts, for each period, the rows that only the table has and those that only staging has. The
-- retention cut-off also leaves out a MERGE's marker rows, whose event key is empty.
SELECT period_key, sum(greatest(surplus, 0L)), sum(greatest(-surplus, 0L))
FROM (
  SELECT period_key, sum(side) AS surplus
  FROM (
    SELECT {{columns}}, concat({{event_keys}}) AS event_key, process_time AS period_key, 1 AS side
    FROM {{table}}
    WHERE {{periods}}
    UNION ALL
    SELECT {{values}}, event_key, period_key, -1 AS side
    FROM {{staging}}
    WHERE {{chosen}} AND period_key IN ({{period_keys}}) AND event_key >= {{floor}}
  ) both_sides
  GROUP BY {{aliases}}, event_key, period_key
) distinct_rows
GROUP BY period_key
