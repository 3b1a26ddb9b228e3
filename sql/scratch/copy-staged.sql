INSERT INTO TABLE {{copy}} SELECT * FROM {{staging}}
