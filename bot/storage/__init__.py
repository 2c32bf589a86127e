"""Conversations in SQL, their tables on disk, and the queue that runs their turns."""
