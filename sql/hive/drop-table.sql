-- restate drops only its own tables. In the trash, their rows would be out of an erasure's reach.
DROP TABLE IF EXISTS {{table}} PURGE
