DELETE FROM {{table}} AS served USING restate_stale AS stale WHERE {{same}}
