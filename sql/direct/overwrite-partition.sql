-- Hive moves the file in and deletes the old ones. It reads no rows.
LOAD DATA INPATH {{folder}} OVERWRITE INTO TABLE {{table}} {{partition}}
