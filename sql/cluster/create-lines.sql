-- Each file in the folder holds the address of one file to read, and is named by its number.
-- Hadoop would end a line at a lone carriage return too. Hive escapes a literal line feed on its way
-- to the job, so the delimiter is a variable that Hadoop expands, with its dollar sign escaped.
CREATE TEMPORARY EXTERNAL TABLE {{lines}} ({{groups}})
ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'
WITH SERDEPROPERTIES ('input.regex' = {{regex}})
STORED AS INPUTFORMAT 'org.apache.hadoop.hive.ql.io.SymlinkTextInputFormat'
OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'
LOCATION {{location}}
TBLPROPERTIES ('external.table.purge' = 'false', 'textinputformat.record.delimiter' = '\u0024{line.separator}')
