-- Casts only what the regular expression has matched. An odd line is left with no line_bytes.
-- The table is this attempt's alone, and rows that came twice would not add up to the file's size.
INSERT INTO TABLE {{scan}}
SELECT {{values}},
  IF(block__offset__inside__file < {{header_bytes}}, NULL, {{event_key}}),
  {{period}},
  CAST(substr(input__file__name, -9) AS int),
  block__offset__inside__file,
  IF(block__offset__inside__file < {{header_bytes}}, 0, octet_length(g0) + 1)
FROM {{lines}}
