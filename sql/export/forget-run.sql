DELETE FROM {{runs}} WHERE table_name = ?
