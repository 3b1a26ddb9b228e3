CREATE TABLE {{runs}} (
  table_name varchar(128) NOT NULL PRIMARY KEY,
  rollup_name varchar(128) NOT NULL,
  run bigint NOT NULL,
  ledger varchar(64) NOT NULL,
  ledger_position varchar(128) NOT NULL
)
