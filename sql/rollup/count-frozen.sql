SELECT count(*) FROM {{result}} WHERE CAST(window_start AS string) < {{floor}}
