SELECT DISTINCT nvl(process_time, '') FROM {{table}}
