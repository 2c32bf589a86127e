"""Make the files that people take away: tables, charts and reports."""

from bot.exports.export import Export, make

__all__ = ["Export", "make"]
