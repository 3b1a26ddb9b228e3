ALTER TABLE {{table}} SET TBLPROPERTIES ('restate.ledger' = {{owner}})
