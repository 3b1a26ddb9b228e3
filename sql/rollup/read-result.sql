SELECT {{columns}} FROM {{result}} WHERE {{days}}
