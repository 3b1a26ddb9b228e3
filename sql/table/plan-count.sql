-- The plan names each partition that a query of these periods reads, with its folder, and gives the
-- row count of the metastore's statistics. It starts no job.
EXPLAIN EXTENDED SELECT count(*) FROM {{table}} WHERE {{periods}}
