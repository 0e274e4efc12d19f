"""The compute process: tasks, their cache, the job queue, the HTTP API and its client."""
