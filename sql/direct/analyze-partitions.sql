-- The server takes the row counts from the files' footers, and starts no job.
ANALYZE TABLE {{table}} {{partitions}} COMPUTE STATISTICS NOSCAN
