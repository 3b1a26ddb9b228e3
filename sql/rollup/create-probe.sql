-- The table is temporary, so it is dropped with the connection.
CREATE TEMPORARY TABLE {{table}} ({{columns}})
STORED AS ORC
TBLPROPERTIES ('transactional' = 'false')
