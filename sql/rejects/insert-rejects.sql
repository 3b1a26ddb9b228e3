INSERT OVERWRITE TABLE {{table}} PARTITION (process_time)
SELECT c0, c1, c2, c3, period_key
FROM {{staging}}
WHERE file_number BETWEEN {{first_file}} AND {{last_file}}
