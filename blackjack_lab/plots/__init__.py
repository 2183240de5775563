"""Pictures, with matplotlib and seaborn. Nothing here knows of widgets."""
