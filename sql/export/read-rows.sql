SELECT {{columns}} FROM {{table}} WHERE {{times}}
