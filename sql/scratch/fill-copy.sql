INSERT OVERWRITE TABLE {{copy}}
SELECT {{values}}, {{event_hour}}, process_time, 0
FROM {{table}}
WHERE {{chosen}}
