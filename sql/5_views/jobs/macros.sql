create macro utc_text(moment) as strftime(timezone('UTC', moment), '%Y-%m-%dT%H:%M:%SZ');
