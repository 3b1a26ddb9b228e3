-- Raises the partition limits, because splitting a MERGE would show readers half a period. Sorting
-- the rows means that only one writer is open at a time.
SET hive.exec.max.dynamic.partitions={{partitions}};
SET hive.exec.max.dynamic.partitions.pernode={{partitions}};
SET hive.optimize.sort.dynamic.partition.threshold=1;
