SELECT *, restate_time AS restate_start, restate_time + INTERVAL '{{gap}}' SECOND AS restate_end
FROM ({{rows}}) judged
WHERE restate_time IS NOT NULL
