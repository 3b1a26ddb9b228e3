SELECT count(file_number) FROM {{staging}}
