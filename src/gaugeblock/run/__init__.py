"""One run from end to end: options, jobs, the plan, its execution and the session."""
