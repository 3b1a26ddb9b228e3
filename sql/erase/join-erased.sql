-- Gives restate_hash a value in the rows whose column has an erased value. Only hashes are sent, so
-- no erased value reaches Hive's logs.
LEFT JOIN (SELECT DISTINCT c0 AS restate_hash FROM {{hashes}}) erased
  ON substr(sha2(concat({{salt}}, {{text}}), 256), 1, {{digits}}) = restate_hash
