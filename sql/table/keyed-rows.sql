-- Another table's rows, with the keys that staged rows have.
(
  SELECT *, concat({{event_keys}}) AS event_key, process_time AS period_key
  FROM {{table}}
  WHERE {{periods}}
) other_rows
