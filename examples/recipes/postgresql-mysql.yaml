# This reads what PostgreSQL's COPY ... TO and MySQL's SELECT ... INTO OUTFILE write by default, in files
# with names such as 2024030510-orders.tsv. There is no header, so list the columns in the order of the
# query.
table: orders
landing: landing
columns: {id: bigint, event_time: timestamp, note: string}
source:
  delimiter: tab
  quotes: false
  escapes: backslash
