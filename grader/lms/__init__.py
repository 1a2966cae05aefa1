"""The files and protocols of learning management systems."""
