"""Two DAGs for Airflow 3: one loads, and one reports on each event hour once it is ready."""

import os
from datetime import datetime, timedelta, timezone

from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.sensors.bash import BashSensor
from airflow.sdk import DAG
from airflow.timetables.interval import CronDataIntervalTimetable

RESTATE = os.environ.get("VIDEO_RESTATE", "/opt/restate/bin/restate --config /etc/restate/video.yaml")
REPORT = os.environ.get("VIDEO_REPORT", "/opt/reports/hourly")
START = datetime(2017, 1, 12, tzinfo=timezone.utc)

# A run that is started by hand may have no logical date. It reports on the last hour that has ended.
HOUR = "{{ (dag_run.logical_date or dag_run.run_after - macros.timedelta(hours=1)).strftime('%Y%m%d%H') }}"

# One load takes all that is new, so missed runs need no catching up.
with DAG("video_load", schedule="*/10 * * * *", start_date=START, catchup=False, max_active_runs=1):
    BashOperator(task_id="load", bash_command=f"{RESTATE} load --lock-wait 10m", retries=2)

# With this timetable a run starts when its hour has ended. As each may wait a day, many are active.
HOURLY = CronDataIntervalTimetable("0 * * * *", timezone="UTC")

with DAG("video_report", schedule=HOURLY, start_date=START, catchup=False, max_active_runs=32):
    # Exit 6 means "not yet". Any other failure fails the task, so a mistake is not waited out.
    ready = BashSensor(
        task_id="ready",
        bash_command=f"{RESTATE} wait --event-time {HOUR}",
        retry_exit_code=6,
        mode="reschedule",
        poke_interval=timedelta(minutes=5),
        timeout=timedelta(hours=24),
    )
    ready >> BashOperator(task_id="report", bash_command=f"{REPORT} {HOUR}")
