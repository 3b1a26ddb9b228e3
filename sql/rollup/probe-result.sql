SELECT {{value}} FROM ({{result}}) windows LIMIT 0
