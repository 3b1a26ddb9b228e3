SHOW TABLES IN {{database}}
