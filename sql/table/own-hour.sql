-- The digits of a row's own event hour, for a table whose keys do not tell it.
rpad(regexp_replace(substr(CAST({{event_time}} AS string), 1, 13), '[^0-9]', ''), {{digits}}, '0')
