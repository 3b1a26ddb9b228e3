SELECT rollup_name, run, ledger, ledger_position FROM {{runs}} WHERE table_name = ?
