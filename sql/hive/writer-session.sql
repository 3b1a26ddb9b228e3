-- These settings follow session.sql on connections that load. A server may refuse these too.
SET hive.exec.dynamic.partition=true;
SET hive.exec.dynamic.partition.mode=nonstrict;
-- Makes a new run wait for the statement of an old one. External tables take no locks otherwise.
SET hive.txn.ext.locking.enabled=true;
SET hive.local.time.zone=UTC;
-- Rows are staged by event hour already. The first key is Hive 3's and the second Hive 4's.
SET hive.optimize.sort.dynamic.partition=false;
SET hive.optimize.sort.dynamic.partition.threshold=-1;
SET hive.stats.column.autogather=false;
-- DESCRIBE would otherwise visit every partition.
SET hive.describe.partitionedtable.ignore.stats=true;
-- Locks on a thousand partitions make a query that the metastore's database may refuse.
SET hive.locks.max.partitions=100;
-- Two MERGEs that both find a period absent would both insert it, unless they take turns.
SET hive.txn.xlock.mergeinsert=true;
-- Only one marker row matches each old row, so the cardinality check has nothing to find.
SET hive.merge.cardinality.check=false;
