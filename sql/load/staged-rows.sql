-- The condition of insert.sql on the staged route.
file_number BETWEEN {{first_file}} AND {{last_file}}
