-- Lists the lines that are not standard lines. Hive knows only a line's offset, so finding its
-- number needs a sort of the file's offsets.
SELECT file_number, line_number, line_start, line_end
FROM (
  SELECT file_number, line_start, line_bytes,
    row_number() OVER (PARTITION BY file_number ORDER BY line_start) AS line_number,
    lead(line_start) OVER (PARTITION BY file_number ORDER BY line_start) AS line_end
  FROM {{scan}}
  WHERE file_number IN ({{files}})
) numbered
WHERE line_bytes IS NULL
