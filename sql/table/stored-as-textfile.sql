-- Without both kinds of escaping, a tab in a value shifts the columns and a line break adds a row.
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe'
WITH SERDEPROPERTIES ('field.delim' = '\t', 'escape.delim' = '\\', 'serialization.escape.crlf' = 'true')
STORED AS TEXTFILE
