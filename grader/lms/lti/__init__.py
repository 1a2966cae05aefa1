"""The tool's side of LTI 1.3: registrations, launches, services, and the outbox of scores."""
