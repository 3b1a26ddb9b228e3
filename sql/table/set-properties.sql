ALTER TABLE {{table}} SET TBLPROPERTIES ({{properties}})
