-- These settings follow session.sql on connections that load. A server may refuse these too.
SET hive.exec.dynamic.partition=true;
SET hive.exec.dynamic.partition.mode=nonstrict;
-- Makes a new run wait for the statement of an old one. External tables take no locks otherwise.
SET hive.txn.ext.locking.enabled=true;
SET hive.local.time.zone=UTC;
-- Hive would write dates before 1583 in the Julian calendar, which Trino does not convert. As a
-- property of the table, this key would make Spark convert them twice.
SET orc.proleptic.gregorian=true;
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
-- With direct inserts, Hive 4 gives the files that list deleted rows a suffix. Trino then overlooks
-- them, and shows a replaced period's old rows beside the new.
SET hive.acid.direct.insert.enabled=false;
