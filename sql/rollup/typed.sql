SELECT window_start, window_end{{columns}}, {{tally}} AS tally
FROM ({{windows}}) aggregated
