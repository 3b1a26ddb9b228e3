-- Seconds since the epoch come from the calendar fields. Hive's own conversions either follow the
-- session's zone or are forbidden by default. Years start in March, which puts the leap day last.
SELECT *, restate_start + {{size}} AS restate_end
FROM (
  SELECT *, restate_second - pmod(restate_second, {{slide}}L) - {{step}} * {{slide}} AS restate_start
  FROM (
    SELECT *,
      (365L * restate_year + restate_year DIV 4 - restate_year DIV 100 + restate_year DIV 400
        + (153 * ((month(restate_time) + 9) % 12) + 2) DIV 5 + day(restate_time) - 719469) * 86400L
        + hour(restate_time) * 3600 + minute(restate_time) * 60 + second(restate_time) AS restate_second
    FROM (
      SELECT *, year(restate_time) - IF(month(restate_time) < 3, 1, 0) AS restate_year
      FROM ({{rows}}) judged
    ) dated
  ) timed {{steps}}
) started
WHERE restate_start + {{size}} > restate_second
