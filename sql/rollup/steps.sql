-- This avoids a lateral view, over which Hive 4.0 silently drops some conditions (HIVE-29084).
CROSS JOIN (SELECT explode(array({{steps}})) AS restate_step) steps
