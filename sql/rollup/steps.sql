-- Not a lateral view, over which Hive 4.0 drops some conditions without a word (HIVE-29084).
CROSS JOIN (SELECT explode(array({{steps}})) AS restate_step) steps
