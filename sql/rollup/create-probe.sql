-- Temporary, so it goes with the connection.
CREATE TEMPORARY TABLE {{table}} ({{columns}})
STORED AS ORC
TBLPROPERTIES ('transactional' = 'false')
