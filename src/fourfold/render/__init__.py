"""Blocks, number formats, text, Markdown and the look of charts. Nothing here knows a feature."""
