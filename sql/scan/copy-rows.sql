-- Hive garbles a binary value inside another type when it prints it. Once this copy's column has
-- been changed to have a string in that place, ORC gives the bytes in hexadecimal.
CREATE TEMPORARY TABLE {{table}} STORED AS ORC TBLPROPERTIES ('transactional' = 'false') AS
{{query}}
