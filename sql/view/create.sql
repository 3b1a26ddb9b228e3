CREATE OR REPLACE VIEW {{view}}
TBLPROPERTIES ({{properties}})
AS {{query}}
