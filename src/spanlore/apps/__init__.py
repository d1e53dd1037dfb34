"""The command line, the service, jobs and the spaCy component."""
