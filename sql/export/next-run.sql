-- This matches no row if another run has committed since this one compared the tables.
UPDATE {{runs}} SET rollup_name = ?, run = ?, ledger = ?, ledger_position = ?
WHERE table_name = ? AND ledger_position = ?
