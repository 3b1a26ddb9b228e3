SHOW TABLE EXTENDED IN {{database}} LIKE {{name}} {{partition}}
