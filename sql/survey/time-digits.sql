-- YYYYMMDDHHMMSS, from a timestamp, a date, or text in Hive's or ISO's spelling.
rpad(regexp_replace(substr(CAST({{column}} AS string), 1, 19), '[^0-9]', ''), 14, '0')
