-- No file moves. New partitions go to this folder, and dropping the table deletes only this one.
ALTER TABLE {{table}} SET LOCATION {{location}}
