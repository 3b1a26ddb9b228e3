"""Runs statements in Spark. Usage: spark_sql.py PORT SETTINGS

SETTINGS is a JSON object. Each line from the loopback PORT is a JSON object with "sql", "jvm_zone" and "session_zone".
The answer is a line too: a JSON array of the rows, or else the error as a JSON string.
"""

import json
import socket
import sys

from pyspark.sql import SparkSession
from pyspark.sql.functions import struct, to_json

# JSON would otherwise have milliseconds only, and offsets without their seconds.
FORMATS = {
    "timeZone": "UTC",
    "timestampFormat": "yyyy-MM-dd HH:mm:ss.SSSSSS",
    "timestampNTZFormat": "yyyy-MM-dd HH:mm:ss.SSSSSS",
    "ignoreNullFields": "false",
}

connection = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
spark = SparkSession.builder.config(map=json.loads(sys.argv[2])).getOrCreate()
zones = spark.sparkContext._jvm.java.util.TimeZone

for query in map(json.loads, connection.makefile(encoding="utf-8")):
    # In local mode this JVM runs the tasks too, so this is what -Duser.timezone would do.
    zones.setDefault(zones.getTimeZone(query["jvm_zone"]))
    spark.conf.set("spark.sql.session.timeZone", query["session_zone"])
    try:
        result = spark.sql(query["sql"])
        rows = result.select(to_json(struct("*"), FORMATS)).collect() if result.columns else []
        answer = "[" + ",".join(row[0] for row in rows) + "]"
    except Exception as error:
        answer = json.dumps(str(error)[:2000])
    connection.sendall((answer + "\n").encode())
