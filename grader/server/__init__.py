"""The LMS backend: an HTTP API, pages and LTI, around one gradebook and a pool of workers."""
