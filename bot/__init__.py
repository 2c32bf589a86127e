"""The service: front ends, the conversation core and storage."""
