SELECT run, ledger, ledger_position FROM {{runs}} WHERE table_name = ?
