INSERT INTO {{runs}} (run, ledger, ledger_position, table_name) VALUES (?, ?, ?, ?)
