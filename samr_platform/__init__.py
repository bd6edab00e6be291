"""The Django project: settings, entry points and process supervision."""
