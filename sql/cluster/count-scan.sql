SELECT file_number, count(*), count(*) - count(line_bytes),
  coalesce(sum(line_bytes), 0L), coalesce(max(line_bytes), 0),
  IF(event_key IS NULL, NULL, CAST(coalesce(
    max(IF({{time}} <= CAST({{end}} AS timestamp), {{time}}, NULL)), max({{time}})) AS string))
FROM {{scan}}
WHERE file_number >= {{first_file}}
GROUP BY file_number, event_key
LIMIT {{limit}}
