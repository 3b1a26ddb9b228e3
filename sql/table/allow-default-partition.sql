-- ADD PARTITION refuses the default partition's name, and takes it for no number or date.
SET hive.exec.default.partition.name={{name}};
SET hive.typecheck.on.insert={{check}};
