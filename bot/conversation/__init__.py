"""What a message means: commands, files, the messages array and the turn cap."""
