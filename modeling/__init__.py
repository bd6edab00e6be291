"""Reviews in, rankings and statistics out. Nothing here knows of Django or Celery."""
