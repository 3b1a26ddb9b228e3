-- The seconds are added as two intervals, since an interval holds only an int.
CAST(TIMESTAMP '1970-01-01 00:00:00'
  + INTERVAL (CAST(({{second}} - pmod({{second}}, 86400L)) DIV 86400 AS int)) DAY
  + INTERVAL (CAST(pmod({{second}}, 86400L) AS int)) SECOND AS string)
