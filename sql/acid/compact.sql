ALTER TABLE {{table}} {{partition}} COMPACT 'major'
