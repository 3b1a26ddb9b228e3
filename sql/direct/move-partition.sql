ALTER TABLE {{table}} {{partition}} SET LOCATION {{location}}
