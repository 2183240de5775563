"""Pictures, with matplotlib. Nothing here knows of widgets."""
