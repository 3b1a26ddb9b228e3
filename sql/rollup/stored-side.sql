SELECT CAST({{column}} AS string) AS restate_text, IF({{live}}, 1, 0) AS restate_live FROM {{table}}
