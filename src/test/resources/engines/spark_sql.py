"""Runs queries in Spark. Usage: spark_sql.py REQUEST RESULTS

REQUEST is a JSON file with Spark's "settings" and the "queries", each with its "sql", "jvm_zone" and "session_zone".
RESULTS gets a line for each query: a JSON array of its rows, or else its error as a JSON string.
"""

import json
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

with open(sys.argv[1], encoding="utf-8") as file:
    request = json.load(file)
spark = SparkSession.builder.config(map=request["settings"]).enableHiveSupport().getOrCreate()
zones = spark.sparkContext._jvm.java.util.TimeZone

with open(sys.argv[2], "w", encoding="utf-8") as results:
    for query in request["queries"]:
        # In local mode this JVM runs the tasks too, so this is what -Duser.timezone would do.
        zones.setDefault(zones.getTimeZone(query["jvm_zone"]))
        spark.conf.set("spark.sql.session.timeZone", query["session_zone"])
        try:
            rows = spark.sql(query["sql"]).select(to_json(struct("*"), FORMATS)).collect()
            print("[" + ",".join(row[0] for row in rows) + "]", file=results)
        except Exception as error:
            print(json.dumps(str(error)[:2000]), file=results)
