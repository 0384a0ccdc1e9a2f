"""Label maps: their components, their regions and how those touch."""
