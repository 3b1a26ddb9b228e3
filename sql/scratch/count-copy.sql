SELECT event_key, period_key, count(*)
FROM {{copy}}
GROUP BY event_key, period_key
