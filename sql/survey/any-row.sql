SELECT '' FROM {{table}} LIMIT 1
