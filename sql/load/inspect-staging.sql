-- A location that the server cannot find reads as an empty table, so its files are counted first.
SHOW TABLE EXTENDED IN {{database}} LIKE {{name}}
