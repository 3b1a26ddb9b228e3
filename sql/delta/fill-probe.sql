-- Writes one row in the way of an export, for doctor.
INSERT OVERWRITE TABLE {{export}} PARTITION (restate_part)
SELECT 'probe', '0'
