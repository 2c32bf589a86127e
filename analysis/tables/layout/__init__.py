"""Where a table lies in its sheet: titles, header, data and footnotes."""
