-- These settings are sent on every connection. A server may refuse any of them: versions differ,
-- and so do the keys that Ranger allows. No result depends on one being accepted.
SET hive.variable.substitute=false;
SET hive.compute.query.using.stats=false;
-- Vectorized window functions leave their spill files open, by the thousand in a large partition.
SET hive.vectorized.execution.ptf.enabled=false;
