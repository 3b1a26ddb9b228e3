-- Compiles and authorizes a statement without running it.
EXPLAIN {{statement}}
