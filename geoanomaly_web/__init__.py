import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "geoanomaly_web.settings")
