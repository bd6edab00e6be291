import os

from django.core.wsgi import get_wsgi_application

from modeling.files.isolation import keep_process_responsive

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "samr_platform.settings")
application = get_wsgi_application()
keep_process_responsive()
