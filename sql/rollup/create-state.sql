-- A row for each window that has a result or has had a pane. k: its keys. m: its measures, if it is
-- live. e: the measures that its panes showed, if any. tally: what its early trigger counts.
-- passed: whether the watermark has reached it. With a timing it fired when the row was written, and
-- e, shown, shown_tally and panes are as they were just before.
CREATE {{external}}TABLE IF NOT EXISTS {{state}} (
  window_start string, window_end string{{state_columns}},
  live int, tally bigint, shown int, shown_tally bigint, panes int, passed int, timing string
)
PARTITIONED BY (end_day string)
STORED AS ORC
TBLPROPERTIES ({{properties}})
