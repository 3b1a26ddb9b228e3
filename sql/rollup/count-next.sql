SELECT substr(window_end, 1, 10), count(*), sum(live), sum(IF(timing IS NULL, 0, {{emitted}}))
FROM {{state}}
WHERE end_day = 'next'
GROUP BY substr(window_end, 1, 10)
