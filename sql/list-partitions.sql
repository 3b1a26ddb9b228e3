SHOW PARTITIONS {{table}}{{spec}}
