-- The condition of insert.sql on the cluster route.
file_number NOT IN ({{files}}) AND ({{ranges}})
