-- Casts only what the regular expression has matched. Any other line gets a null line_bytes. Only
-- this attempt uses the table, and doubled rows would not add up to the file's size.
INSERT INTO TABLE {{scan}}
SELECT {{values}},
  IF(block__offset__inside__file < {{header_bytes}}, NULL, {{event_key}}),
  {{period}},
  CAST(substr(input__file__name, -9) AS int),
  block__offset__inside__file,
  IF(block__offset__inside__file < {{header_bytes}}, 0, octet_length(g0) + 1)
FROM {{lines}}
