"""The Teams front end, and the only place that imports botbuilder."""
