DELETE FROM {{table}} WHERE {{times}}
