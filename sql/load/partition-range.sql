period_key = {{period}} AND event_key BETWEEN {{first}} AND {{last}}
