-- A MERGE cannot be split without showing readers half a period. Sorted rows need one open writer.
SET hive.exec.max.dynamic.partitions={{partitions}};
SET hive.exec.max.dynamic.partitions.pernode={{partitions}};
SET hive.optimize.sort.dynamic.partition.threshold=1;
