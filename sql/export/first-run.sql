INSERT INTO {{runs}} (rollup_name, run, ledger, ledger_position, table_name) VALUES (?, ?, ?, ?, ?)
